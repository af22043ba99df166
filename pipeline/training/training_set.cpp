#include "pipeline/training/training_set.hpp"

#include <numeric>

#include "io/archive.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"
#include "io/release/comparison.hpp"
#include "io/release/group_labels.hpp"
#include "math/parallel.hpp"
#include "pipeline/private_log.hpp"
#include "pipeline/training/setup.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr Index example_block = 512;

/// An error in a site's files may quote them, so only the site's own log gets its text.
template <class Read>
void read_privately(const std::string& site, Read&& read) {
  try {
    read();
  } catch (const InputError& error) {
    log_privately(true, error.what());
    throw InputError("at site {}: {}", site, error.for_others());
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

TrainingSet::TrainingSet(const config::Cluster& cluster, const std::string& name, const SourceLoader& load)
    : cluster_(cluster), name_(name) {
  read_privately(name, [&] { source_ = load ? load() : load_training_source(cluster, cluster.client(name)); });
}

const io::SiteLabels& TrainingSet::given_labels() const {
  static const io::SiteLabels none;
  const io::Release& release = *source_.release;
  return release.of_rows || io::blind_bin_width(release.labels) == 0 ? release.labels : none;
}

std::vector<RowId> TrainingSet::open_members() const {
  const io::Release& release = *source_.release;
  std::vector<RowId> open = release.of_rows ? std::vector<RowId>(release.groups(), 1) : release.sizes;
  for (const RowId group : release.labels.rows) --open[group];
  return open;
}

messages::TrainingRows TrainingSet::subjects() const {
  const std::vector<RowId> open = open_members();
  const auto given = std::ssize(source_.release->labels.rows);
  messages::TrainingRows counts{std::reduce(open.begin(), open.end(), given), given};
  for (const RowId group : source_.propagated.rows) counts.propagated += open[group];
  return counts;
}

Introduction TrainingSet::introduction() const {
  const io::Release& release = *source_.release;
  const io::SiteLabels& given = given_labels();
  const std::vector<RowId> open = open_members();
  const auto examples = std::ssize(given.rows) + std::ssize(open) - std::ranges::count(open, 0);
  Introduction own{training_settings(cluster_),
                   io::checksum(io::pack(source_.propagated), io::checksum(io::pack(given), release.fingerprint)),
                   release.survey(),
                   {},
                   {examples, std::ssize(given.rows), std::ssize(source_.propagated.rows)}};
  if (cluster_.job.task == config::Task::classification) {
    own.labels = {.spellings = given.spellings, .texts = given.texts};
    std::ranges::sort(own.labels.spellings);
  }
  return own;
}

void TrainingSet::meet(std::vector<Introduction> sites, std::span<const io::Profile> profiles, int self) {
  sites_ = std::move(sites);
  std::vector<io::Survey> surveys;
  std::vector<io::SiteLabels> labels;
  for (const auto& site : sites_) {
    require_same_settings(sites_.front(), site);
    surveys.push_back(site.survey);
    labels.push_back(site.labels);
  }
  model_ = {name_of(cluster_.train.model, config::model_names), cluster_.data,
            io::agree_on_data(surveys, profiles, cluster_.data)};
  auto notes = model_.schema.notes;
  if (cluster_.job.task == config::Task::classification) {
    const io::Classes classes = io::agree_on_classes(labels);
    model_.classes = classes.names;
    notes.insert(notes.end(), classes.notes.begin(), classes.notes.end());
    if (classes.names.size() < 2) throw InputError("all labels are of one class; label a few rows of the others too");
  } else if (std::ranges::all_of(sites_,
                                 [](const auto& site) { return site.rows.given + site.rows.propagated == 0; })) {
    throw InputError(
        "no site has a value to learn from; label at least three subjects of one site, and name the column with "
        "label_column under [data]");
  }
  if (self == 0)
    for (const auto& note : notes) log_privately(false, "note: " + note);
  for (const auto& name : model_.classes) class_of_key_.emplace(io::value_key(name), class_of_key_.size());
  read_privately(name_, [&] {
    features_ = source_.release->features(model_.schema);
    assign_targets();
  });
}

double TrainingSet::target_of(const std::string& label) const {
  if (model_.classes.empty()) return io::plain_number(label).value_or(NAN);
  const auto found = class_of_key_.find(io::value_key(label));
  return found == class_of_key_.end() ? NAN : found->second;
}

std::vector<double> TrainingSet::targets_of(const io::SiteLabels& labels) const {
  std::vector<double> of_text = labels.values;
  if (!model_.classes.empty()) {
    of_text.resize(labels.texts.size());
    std::ranges::transform(labels.texts, of_text.begin(), [&](const auto& text) { return target_of(text); });
  }
  std::vector<double> targets(labels.rows.size());
  std::ranges::transform(labels.spellings, targets.begin(), [&](auto spelling) { return of_text[spelling]; });
  return targets;
}

void TrainingSet::assign_targets() {
  const io::SiteLabels& labels = given_labels();
  const auto given = targets_of(labels);
  for (std::size_t i = 0; i < given.size(); ++i) targets_.push_back({labels.rows[i], given[i], 1, true});
  const io::Propagated& found = source_.propagated;
  const std::vector<RowId> open = open_members();
  for (std::size_t i = 0; i < found.rows.size(); ++i) {
    const RowId row = found.rows[i];
    targets_.push_back({row, target_of(found.labels[i]), found.confidence[i] * float(open[row])});
    if (std::isnan(targets_.back().value))
      throw InputError(R"({}:{}: the label {} fits none that a site was given; repeat labelmesh run, or set )"
                       R"(train.labels = "given")",
                       (cluster_.job.output / name_ / "labels.csv").string(), row + 2, io::quote(found.labels[i]));
  }
  std::ranges::stable_sort(targets_, {}, &Target::group);
}

TrainingTotals TrainingSet::own_totals() const {
  TrainingTotals totals;
  totals.columns = math::parallel_sum(features_->rows(), 8 * example_block, [&](Index first, Index count) {
    Matrix rows(count, features_->columns());
    features_->read(first, rows);
    return io::scaling_totals(*source_.release, rows, model_.schema, cluster_.data);
  });
  totals.targets.setZero(1, model_.classes.empty() ? 3 : std::ssize(model_.classes));
  for (const auto& [group, y, weight, given] : targets_) {
    if (model_.classes.empty())
      totals.targets += double(weight) * Eigen::RowVector3d(1, y, y * y);
    else
      totals.targets(0, static_cast<Index>(y)) += weight;
  }
  return totals;
}

void TrainingSet::settle(const TrainingTotals& totals) {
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
  } else {
    model_.predictor.class_shares = (totals.targets.row(0) / totals.targets.sum()).cast<float>();
  }
  if (!cluster_.train.test.empty() && peer_number(cluster_, name_) == 0) read_privately(name_, [&] { read_test(); });
}

math::Examples TrainingSet::examples(bool with_unlabelled, float gain, std::optional<int> held_out) const {
  math::Examples examples;
  const auto scale = model_.predictor.target.value_or(math::TargetScale{});
  const std::vector<RowId> open = open_members();
  std::vector<Index> starts{0};
  auto target = targets_.begin();
  for (RowId group = 0; group < open.size(); ++group) {
    const bool left_out = source_.validator->fold_of_group()[group] == held_out;
    for (; target != targets_.end() && target->group == group; ++target) {
      if (left_out || (held_out && !target->given)) continue;
      examples.targets.push_back(float((target->value - scale.mean) / scale.deviation));
      examples.weights.push_back(target->weight);
    }
    if (with_unlabelled && !left_out && open[group] > 0 &&
        !std::ranges::binary_search(source_.propagated.rows, group)) {
      examples.targets.push_back(-1);
      examples.weights.push_back(0);
    }
    starts.push_back(std::ssize(examples.targets));
  }
  examples.inputs.resize(std::ssize(examples.targets), features_->columns() + 1);
  math::parallel_for(features_->rows(), example_block, [&](Index first, Index count) {
    Matrix rows(count, features_->columns());
    features_->read(first, rows);
    model_.scaling.apply(rows);
    for (Index m = 0; m < count; ++m)
      for (Index place = starts[first + m]; place < starts[first + m + 1]; ++place)
        examples.inputs.row(place) << gain * rows.row(m), 1;
  });
  return examples;
}

MatrixD TrainingSet::score_held_out(std::span<const io::Model> models, const io::Model& whole, double fraction) const {
  return source_.validator->score_held_out(models, whole, std::bind_front(&TrainingSet::target_of, this), fraction);
}

MatrixD TrainingSet::score_on_propagated(const io::Model& model, double fraction) const {
  return source_.validator->score_on_propagated(model, std::bind_front(&TrainingSet::target_of, this), fraction);
}

void TrainingSet::read_test() {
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

double TrainingSet::test_error(const math::Predictor& predictor) const {
  const auto predictions = predictor.predict(test_rows_);
  double sum = 0;
  for (std::size_t m = 0; m < predictions.size(); ++m)
    sum += predictor.target ? std::pow(predictions[m].value - test_targets_[m], 2)
                            : double(predictions[m].label != test_targets_[m]);
  return sum / double(predictions.size());
}

}  // namespace labelmesh::pipeline
