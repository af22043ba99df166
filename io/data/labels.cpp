#include "io/data/labels.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "config/error.hpp"
#include "io/data/limits.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

const std::string& most_common(const SpellingCounts& counts) {
  return std::ranges::max_element(counts, {}, &SpellingCounts::value_type::second)->first;
}

}  // namespace

const std::string* SiteLabels::of_row(RowId row) const {
  const auto found = std::ranges::lower_bound(rows, row);
  return found == rows.end() || *found != row ? nullptr : &texts[spellings[found - rows.begin()]];
}

SpellingCounts count_spellings(std::span<const SiteLabels> sites) {
  SpellingCounts counts;
  for (const auto& site : sites) {
    std::vector<std::int64_t> rows(site.texts.size());
    for (const auto spelling : site.spellings) ++rows.at(spelling);
    for (std::size_t i = 0; i < rows.size(); ++i) counts[site.texts[i]] += rows[i];
  }
  return counts;
}

Classes agree_on_classes(std::span<const SiteLabels> sites) {
  std::map<std::string, SpellingCounts, decltype(&natural_less)> by_key(natural_less);
  for (const auto& spelling : count_spellings(sites)) by_key[value_key(spelling.first)].insert(spelling);
  if (by_key.empty())
    throw InputError(
        "no site has a label; label a few rows of each class, and name their column with label_column under [data], "
        "or their file with labels under [[client]]. A site that is too small for a group releases no label");
  if (std::ssize(by_key) > limits::classes)
    throw InputError(R"(the sites have {} different labels, and the limit is {} classes; check label_column under )"
                     R"([data], or set task = "regression" under [job])",
                     by_key.size(), limits::classes);

  Classes classes;
  std::map<std::string, std::int32_t> class_of;
  for (const auto& [key, spellings] : by_key) {
    std::vector<std::string> shown;
    for (const auto& [spelling, count] : spellings) {
      class_of[spelling] = static_cast<std::int32_t>(classes.names.size());
      shown.push_back(quote(spelling));
    }
    classes.names.push_back(most_common(spellings));
    if (shown.size() > 1)
      classes.notes.push_back(
          fmt::format("the labels {} are taken as one class, {}", fmt::join(shown, ", "), quote(classes.names.back())));
  }
  for (const auto& site : sites) {
    auto& of_text = classes.of_text.emplace_back();
    for (const auto& text : site.texts) of_text.push_back(class_of[text]);
  }
  return classes;
}

void require_unlabelled_rows(std::span<const SiteLabels> sites) {
  if (std::ranges::any_of(sites, [](const SiteLabels& site) { return std::ssize(site.rows) != site.site_rows; }))
    return;
  refuse_full_labelling(sites);
}

void refuse_full_labelling(std::span<const SiteLabels> sites) {
  const auto counts = count_spellings(sites);
  if (counts.empty()) return;
  throw InputError(
      "every row has a label, so there is nothing to find; if a marker stands for no label, name it under [data], such "
      "as unlabelled = [{}]; to try labelmesh on labelled data, use labelmesh split",
      quote(most_common(counts)));
}

}  // namespace labelmesh::io
