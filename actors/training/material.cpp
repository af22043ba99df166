#include "actors/training/material.hpp"

#include <spdlog/spdlog.h>

#include "actors/node.hpp"
#include "actors/training/setup.hpp"
#include "io/archive.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"
#include "math/parallel.hpp"

namespace labelmesh::actors {
namespace {

constexpr Index material_block = 512;

/// An error in a site's files may quote them, so only the site's own log gets its text.
template <class Read>
void read_privately(const std::string& site, Read&& read) {
  try {
    read();
  } catch (const InputError& error) {
    log_privately(true, error.what());
    throw InputError("{} cannot use its files; its log says why", site);
  }
}

void require_same_settings(const Introduction& first, const Introduction& other) {
  for (const auto& [key, value] : first.settings) {
    const auto found = std::ranges::find(other.settings, key, &config::Setting::key);
    if (found == other.settings.end() || found->value != value)
      throw InputError("{} differs between the cluster files of {} and {}; give all sites the same", key,
                       first.survey.site, other.survey.site);
  }
}

}  // namespace

Material::Material(const config::Cluster& cluster, const std::string& name) : cluster_(cluster), name_(name) {
  read_privately(name, [&] {
    data_ = std::make_unique<io::SiteData>(cluster.client(name), cluster);
    find_propagated();
  });
}

void Material::find_propagated() {
  const auto folder = cluster_.job.output / name_;
  const bool demanded = cluster_.train.labels == config::TrainingLabels::propagated;
  if (!exists(folder / "labels.csv") && demanded)
    throw InputError(R"({} is missing; start with labelmesh run, or set train.labels = "given")",
                     (folder / "labels.csv").string());
  if (!exists(folder / "labels.csv") || !cluster_.train.takes_propagated()) return;
  try {
    propagated_ = io::read_propagated(folder, *data_);
  } catch (const InputError& error) {
    if (demanded) throw;
    spdlog::warn("training on the given labels alone, as {}", error.what());
  }
}

Introduction Material::introduction() const {
  const io::SiteLabels& given = data_->labels();
  Introduction own{training_settings(cluster_),
                   io::checksum(io::pack(propagated_), io::checksum(io::pack(given), data_->fingerprint())),
                   data_->survey(),
                   {},
                   {data_->rows(), std::ssize(given.rows), std::ssize(propagated_.rows)}};
  if (cluster_.job.task == config::Task::classification) {
    own.labels = {.spellings = given.spellings, .texts = given.texts};
    std::ranges::sort(own.labels.spellings);
  }
  return own;
}

void Material::meet(std::vector<Introduction> sites, int self) {
  sites_ = std::move(sites);
  std::vector<io::Survey> surveys;
  std::vector<io::SiteLabels> labels;
  for (const auto& site : sites_) {
    require_same_settings(sites_.front(), site);
    surveys.push_back(site.survey);
    labels.push_back(site.labels);
  }
  model_ = {name_of(cluster_.train.model, config::model_names), cluster_.data,
            io::agree_on_columns(surveys, cluster_.data)};
  auto notes = model_.schema.notes;
  if (cluster_.job.task == config::Task::classification) {
    const io::Classes classes = io::agree_on_classes(labels);
    model_.classes = classes.names;
    notes.insert(notes.end(), classes.notes.begin(), classes.notes.end());
    if (classes.names.size() < 2) throw InputError("all labels are of one class; label a few rows of the others too");
  } else if (std::ranges::all_of(sites_, [](const auto& site) { return site.rows.given == 0; })) {
    throw InputError("no site has a value to learn from; name their column with label_column under [data]");
  }
  if (self == 0)
    for (const auto& note : notes) log_privately(false, "note: " + note);
  for (const auto& name : model_.classes) class_of_key_.emplace(io::value_key(name), class_of_key_.size());
  read_privately(name_, [&] {
    features_ = data_->features(model_.schema);
    assign_targets();
  });
}

double Material::target_of(const std::string& label) const {
  if (model_.classes.empty()) return io::plain_number(label).value_or(NAN);
  const auto found = class_of_key_.find(io::value_key(label));
  return found == class_of_key_.end() ? NAN : found->second;
}

std::vector<double> Material::targets_of(const io::SiteLabels& labels) const {
  std::vector<double> of_text = labels.values;
  if (!model_.classes.empty()) {
    of_text.resize(labels.texts.size());
    std::ranges::transform(labels.texts, of_text.begin(), [&](const auto& text) { return target_of(text); });
  }
  std::vector<double> targets(labels.rows.size());
  std::ranges::transform(labels.spellings, targets.begin(), [&](auto spelling) { return of_text[spelling]; });
  return targets;
}

void Material::assign_targets() {
  targets_.assign(data_->rows(), -1);
  weights_.assign(data_->rows(), 0);
  const auto given = targets_of(data_->labels());
  for (std::size_t i = 0; i < given.size(); ++i) {
    targets_[data_->labels().rows[i]] = given[i];
    weights_[data_->labels().rows[i]] = 1;
  }
  for (std::size_t i = 0; i < propagated_.rows.size(); ++i) {
    const RowId row = propagated_.rows[i];
    targets_[row] = target_of(propagated_.labels[i]);
    weights_[row] = propagated_.confidence[i];
    if (std::isnan(targets_[row]))
      throw InputError(R"({}:{}: the label {} fits none that a site was given; repeat labelmesh run, or set )"
                       R"(train.labels = "given")",
                       (cluster_.job.output / name_ / "labels.csv").string(), row + 2,
                       io::quote(propagated_.labels[i]));
  }
}

TrainingTotals Material::own_totals() const {
  TrainingTotals totals;
  totals.columns = math::parallel_sum(data_->rows(), 8 * material_block, [&](Index first, Index count) {
    Matrix rows(count, features_->columns());
    features_->read(first, rows);
    return math::column_totals(rows, io::scaling_options(model_.schema, cluster_.data));
  });
  totals.targets.setZero(1, model_.classes.empty() ? 3 : std::ssize(model_.classes));
  for (std::size_t row = 0; row < targets_.size(); ++row) {
    const double y = targets_[row];
    if (model_.classes.empty())
      totals.targets += double(weights_[row]) * Eigen::RowVector3d(1, y, y * y);
    else if (y >= 0)
      totals.targets(0, static_cast<Index>(y)) += weights_[row];
  }
  return totals;
}

void Material::settle(const TrainingTotals& totals) {
  model_.scaling = math::choose_scaling(totals.columns, io::scaling_options(model_.schema, cluster_.data));
  // Drawing in the tails serves distances. It would bend a linear model, and hide how far off a new row lies.
  model_.scaling.deviation = 0;
  target_totals_ = totals.targets;
  if (model_.classes.empty()) {
    const double mean = totals.targets(0, 1) / totals.targets(0, 0);
    // A variance below this is lost in the rounding of the sums.
    const double least = std::max(1e-14 * mean * mean, 1e-200);
    model_.predictor.target = {mean,
                               std::sqrt(std::max(totals.targets(0, 2) / totals.targets(0, 0) - mean * mean, least))};
  }
  if (!cluster_.train.test.empty() && peer_number(cluster_, name_) == 0) read_privately(name_, [&] { read_test(); });
}

math::Examples Material::examples(bool with_unlabelled, float gain) const {
  math::Examples examples;
  std::vector<Index> places(targets_.size(), -1);
  const auto scale = model_.predictor.target.value_or(math::TargetScale{});
  for (std::size_t row = 0; row < targets_.size(); ++row) {
    if (weights_[row] == 0 && !with_unlabelled) continue;
    places[row] = std::ssize(examples.targets);
    examples.targets.push_back(weights_[row] == 0 ? -1 : float((targets_[row] - scale.mean) / scale.deviation));
    examples.weights.push_back(weights_[row]);
  }
  examples.inputs.resize(std::ssize(examples.targets), features_->columns() + 1);
  math::parallel_for(data_->rows(), material_block, [&](Index first, Index count) {
    Matrix rows(count, features_->columns());
    features_->read(first, rows);
    model_.scaling.apply(rows);
    for (Index m = 0; m < count; ++m)
      if (places[first + m] >= 0) examples.inputs.row(places[first + m]) << gain * rows.row(m), 1;
  });
  return examples;
}

void Material::read_test() {
  const io::SiteData test(cluster_.train.test, cluster_.train.test_labels, cluster_.data, cluster_.job.task);
  if (test.labels().rows.empty())
    throw InputError("{} has no labels to score against; add their column, or set train.test_labels",
                     cluster_.train.test.string());
  Matrix rows(test.rows(), model_.schema.features);
  test.features(model_.schema)->read(0, rows);
  model_.scaling.apply(rows);
  test_rows_ = rows(test.labels().rows, Eigen::all);
  test_targets_ = targets_of(test.labels());
}

double Material::test_error(const math::Predictor& predictor) const {
  const auto predictions = predictor.predict(test_rows_);
  double sum = 0;
  for (std::size_t m = 0; m < predictions.size(); ++m)
    sum += predictor.target ? std::pow(predictions[m].value - test_targets_[m], 2)
                            : double(predictions[m].label != test_targets_[m]);
  return sum / double(predictions.size());
}

}  // namespace labelmesh::actors
