#include "io/release/group_labels.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/data/number.hpp"
#include "io/data/text.hpp"
#include "math/release/grid.hpp"

namespace labelmesh::io {
namespace {

/// The spellings of each subject's labels.
using SubjectLabels = std::map<RowId, std::vector<std::uint32_t>>;

template <class Key>
Key commonest(const std::map<Key, Index>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::vector<std::string> subject_classes(const SiteLabels& given, const SubjectLabels& subjects) {
  std::vector<std::string> keys(given.texts.size());
  std::ranges::transform(given.texts, keys.begin(), value_key);
  std::map<std::string_view, std::map<std::string_view, Index>> spellings;
  std::vector<std::string_view> classes;
  for (const auto& [subject, labels] : subjects) {
    std::map<std::string_view, Index> votes;
    for (const auto label : labels) {
      ++votes[keys[label]];
      ++spellings[keys[label]][given.texts[label]];
    }
    classes.push_back(commonest(votes));
  }
  std::vector<std::string> names;
  names.reserve(classes.size());
  for (const auto key : classes) names.emplace_back(commonest(spellings[key]));
  return names;
}

std::vector<std::string> subject_bins(const SiteLabels& given, const SubjectLabels& subjects) {
  std::vector<double> means;
  for (const auto& [subject, labels] : subjects) {
    double& mean = means.emplace_back();
    for (const auto label : labels) mean += given.values[label] / double(labels.size());
  }
  const double width = math::target_bin_width(means);
  std::vector<std::string> centres;
  centres.reserve(means.size());
  for (const double mean : means)
    centres.push_back(fmt::to_string(width == 0 ? mean : (std::floor(mean / width) + 0.5) * width));
  return centres;
}

}  // namespace

SiteLabels count_labels(const SiteLabels& given, std::span<const RowId> subject_of_row,
                        std::span<const RowId> group_of_subject, Index groups) {
  constexpr RowId none = ~RowId{0};
  SubjectLabels subjects;
  for (std::size_t i = 0; i < given.rows.size(); ++i)
    if (const RowId subject = subject_of_row[given.rows[i]]; subject != none && group_of_subject[subject] != none)
      subjects[subject].push_back(given.spellings[i]);
  SiteLabels counted{.site_rows = groups};
  if (subjects.empty()) return counted;

  const bool regression = !given.values.empty();
  const std::vector<std::string> texts = regression ? subject_bins(given, subjects) : subject_classes(given, subjects);
  std::map<std::string, std::uint32_t, decltype(&natural_less)> places(natural_less);
  for (const std::string& text : texts) places.try_emplace(text);
  for (auto& [text, place] : places) {
    place = counted.texts.size();
    counted.texts.push_back(text);
    if (regression) counted.values.push_back(plain_number(text).value());
  }
  std::vector<std::pair<RowId, std::uint32_t>> labels;
  for (const auto& entry : subjects) labels.emplace_back(group_of_subject[entry.first], places[texts[labels.size()]]);
  std::ranges::sort(labels);
  for (const auto& [group, spelling] : labels) {
    counted.rows.push_back(group);
    counted.spellings.push_back(spelling);
  }
  return counted;
}

double blind_bin_width(const SiteLabels& counted) {
  if (counted.values.empty() || std::ssize(counted.rows) >= math::least_values) return 0;
  // A bin's middle is an odd multiple of half its width, which is a power of two.
  for (const double middle : counted.values)
    for (double half = std::exp2(std::floor(std::log2(std::abs(middle)))); half > 0; half /= 2)
      if (std::fmod(middle, half) == 0) return 2 * half;
  return 0;
}

}  // namespace labelmesh::io
