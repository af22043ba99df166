#include "pipeline/training/validator.hpp"

#include <numeric>
#include <unordered_set>

#include "io/archive.hpp"
#include "io/model/propagated.hpp"
#include "io/release/row_keys.hpp"
#include "io/release/site_columns.hpp"
#include "math/graph/targets.hpp"
#include "math/random.hpp"
#include "pipeline/private_log.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr Index cases_at_once = 512;
constexpr double enough_unlabelled_cases = 2000;

/// A number for each row's subject. A row that names none, and is no copy of another, is its own.
std::vector<std::uint64_t> subjects_of_rows(const io::SiteData& data, const config::Data& options) {
  std::vector<std::uint64_t> subjects(data.rows());
  std::iota(subjects.begin(), subjects.end(), 0);
  const io::SiteColumns columns(data, {}, options);
  if (columns.list.empty()) return subjects;
  const io::RowKeys rows(data, *columns.rows, options);
  for (std::size_t row = 0; row < subjects.size(); ++row)
    if (rows.keys[row].subject != 0) subjects[row] = rows.keys[row].subject;
  return subjects;
}

/// An error in a site's files may quote them, and is no reason to lose the model.
MatrixD or_nothing(const std::function<math::ValidationTotals()>& totals) {
  try {
    return totals().rounded();
  } catch (const InputError& error) {
    log_privately(false, fmt::format("its rows take no part in the calibration, as {}", error.what()));
    return math::ValidationTotals().rounded();
  }
}

}  // namespace

Validator::Validator(const config::Cluster& cluster, const config::Client& site,
                     std::shared_ptr<const io::SiteData> data, const io::SiteRelease& made)
    : cluster_(cluster),
      site_(site),
      data_(std::move(data)),
      group_of_row_(made.release->of_rows ? math::row_range(0, data_->rows()) : made.group_of_row),
      subject_of_row_(subjects_of_rows(*data_, cluster.data)) {
  for (std::uint64_t group = 0; group < made.release->groups(); ++group) {
    const std::uint64_t key = made.release->of_rows ? subject_of_row_[group] : group;
    fold_of_group_.push_back(io::checksum(io::pack(key), cluster.job.seed) % math::folds);
  }
}

MatrixD Validator::score_held_out(std::span<const io::Model> models, const io::Model& whole, const ClassOf& class_of,
                                  double fraction) const {
  const io::SiteLabels& labels = data_->labels();
  std::vector<double> values = labels.values;
  if (!models.front().classes.empty()) {
    values.resize(labels.texts.size());
    std::ranges::transform(labels.texts, values.begin(), class_of);
  }
  std::vector<Case> cases;
  // A row in no group may be of a subject that is in any fold.
  for (std::size_t i = 0; i < labels.rows.size(); ++i)
    if (const RowId group = group_of_row_[labels.rows[i]];
        group != io::no_group && fold_of_group_[group] < models.size())
      cases.push_back({labels.rows[i], {values[labels.spellings[i]]}, fold_of_group_[group]});
  return or_nothing([&] {
    math::ValidationTotals totals = score(models, std::move(cases), fraction);
    if (totals.rows() > 0 && !whole.classes.empty()) {
      const std::vector<Case> others = unlabelled_cases();
      const double wanted = std::max(enough_unlabelled_cases, double(totals.rows()));
      totals.take_confidences(score({&whole, 1}, others, wanted / std::max(wanted, double(others.size()))));
    }
    return totals;
  });
}

std::vector<Validator::Case> Validator::unlabelled_cases() const {
  std::unordered_set<std::uint64_t> labelled;
  for (const RowId row : data_->labels().rows) labelled.insert(subject_of_row_[row]);
  std::vector<Case> cases;
  for (RowId row = 0; row < data_->rows(); ++row)
    if (!labelled.contains(subject_of_row_[row])) cases.push_back({row, {}, 0});
  return cases;
}

MatrixD Validator::score_on_propagated(const io::Model& model, const ClassOf& class_of, double fraction) const {
  return or_nothing([&] {
    const io::Propagated found = io::read_propagated(cluster_.job.output / site_.name, *data_);
    std::vector<Case> cases(found.rows.size());
    for (std::size_t i = 0; i < cases.size(); ++i)
      cases[i] = {found.rows[i], {class_of(found.labels[i]), found.confidence[i]}, 0};
    return score({&model, 1}, std::move(cases), fraction);
  });
}

math::ValidationTotals Validator::score(std::span<const io::Model> models, std::vector<Case> cases,
                                        double fraction) const {
  math::Random random(cluster_.job.seed);
  std::ranges::shuffle(cases, random);
  std::unordered_set<std::uint64_t> seen;
  std::erase_if(cases, [&](const Case& each) { return !seen.insert(subject_of_row_[each.row]).second; });
  cases.resize(std::lround(fraction * double(cases.size())));
  math::ValidationTotals totals;
  if (std::ssize(cases) < cluster_.min_group(site_)) return totals;

  std::ranges::sort(cases, {}, [](const Case& each) { return std::pair(each.model, each.row); });
  const auto features = data_->features(models.front().schema);
  for (auto next = cases.begin(); next != cases.end();) {
    const std::size_t number = next->model;
    Matrix block(cases_at_once, features->columns());
    std::vector<math::Truth> truths;
    for (; next != cases.end() && next->model == number && std::ssize(truths) < cases_at_once; ++next) {
      features->read(next->row, block.middleRows(std::ssize(truths), 1));
      truths.push_back(next->truth);
    }
    const MatrixSpan rows = block.topRows(std::ssize(truths));
    const Vector known = models[number].known_fractions(rows);
    models[number].scaling.apply(rows);
    totals.add(models[number].predictor, rows, known, truths);
  }
  return totals;
}

}  // namespace labelmesh::pipeline
