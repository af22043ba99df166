#include "pipeline/site/row_labeller.hpp"

#include <spdlog/spdlog.h>

#include "io/archive.hpp"
#include "io/data/subject_rows.hpp"
#include "io/release/group_scores.hpp"
#include "io/release/profile_files.hpp"
#include "io/release/row_keys.hpp"
#include "math/columns.hpp"
#include "math/decision/site_shares.hpp"
#include "pipeline/site/result_counts.hpp"
#include "pipeline/site/run_record.hpp"

namespace labelmesh::pipeline {
namespace {

/// So many of a site's unlabelled rows stand for all.
constexpr Index open_sample = 2000;

[[noreturn]] void refuse_scores() {
  throw std::runtime_error("the server sent scores that do not fit; check that it runs an unchanged labelmesh");
}

/// With further entries, for the classes that only this site has.
Vector padded(Vector values, Index size, float filler) {
  values.conservativeResizeLike(Vector::Constant(size, filler));
  return values;
}

std::vector<RowId> labelled_groups(const io::Release& release) {
  std::vector<RowId> groups = release.labels.rows;
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  return groups;
}

}  // namespace

void RowLabeller::expect(Agreement agreement) {
  study_.reset();
  if (io::pack(agreement) == io::pack(agreement_)) return;
  graph_.reset();
  means_places_.reset();
  points_.resize(0, 0);
  if (cluster_.completion.references.empty()) features_ = io::rows_with_their_subjects(data_, agreement.schema);
  agreement_ = std::move(agreement);
  frame_ = agreement_.frame();
}

void RowLabeller::take_points(const Matrix& points) {
  if (features_ && cluster_.completion.anchors && frame_.basis.size() > 0) points_ = points;
}

void RowLabeller::connect_rows() {
  if (!features_ || frame_.basis.size() == 0) return;
  if (points_.size() == 0) points_ = frame_.points(*features_);
  if (!graph_ && !made_.release->of_rows) graph_.emplace(points_, cluster_.graph.neighbours);
}

void RowLabeller::check(const messages::Brief& brief) const {
  const bool regression = cluster_.job.task == config::Task::regression;
  const Index classes = std::ssize(brief.groups.class_names);
  const Index columns = regression ? Index(math::value_columns) : classes;
  const Index own_groups = made_.release->groups();
  const Index labelled = std::ssize(labelled_groups(*made_.release));
  const math::CellMap& cells = brief.means.cells;
  const auto fits = [&](const io::ReviewItem& item) { return item.row < own_groups && item.suggested < classes; };
  const bool sound = std::ssize(cells.starts) == cells.count() + 1 && cells.starts.front() == 0 &&
                     std::ranges::adjacent_find(cells.starts, std::greater_equal()) == cells.starts.end() &&
                     (cells.count() == 0 || cells.centres.cols() == frame_.basis.cols()) &&
                     brief.means.scores.is_sound(made_.release->of_rows ? own_groups : cells.points(), columns) &&
                     brief.held_out.scores.is_sound(labelled, columns) &&
                     brief.held_out.labels.is_sound(labelled, columns) && brief.labels.counts.size() == classes &&
                     brief.labels.graph_prior.size() == (regression ? 1 : classes) && columns > 0 &&
                     std::ranges::all_of(brief.groups.review, fits) && (made_.release->of_rows || graph_) &&
                     (brief.examples.empty() || features_);
  if (!sound) refuse_scores();
}

void RowLabeller::carry_scores(const messages::ScoredMeans& means, Study& study) {
  io::RunModel& model = study.model;
  const Index columns = model.score_columns();
  model.scores = means.scores;
  model.ensemble.graph_slope = means.calibration.slope;
  if (made_.release->of_rows) {
    study.votes = Matrix::Zero(data_.rows(), columns);
    for (Index row = 0; row < data_.rows(); ++row)
      for (const math::Entry& score : means.scores.row(row)) study.votes(row, score.column) = score.value;
    model.points = points_;
    return;
  }

  const std::vector<RowId>& node_of_row = graph_->node_of_row();
  std::vector<math::NodeLabel> placed = study.given;
  for (math::NodeLabel& label : placed) label.node = node_of_row[label.node];
  math::Given given = math::average_labels(std::move(placed), columns);
  if (model.classes.empty()) given.values.rightCols(2).setOnes();
  if (const auto places = io::checksum({io::pack(means.cells), io::pack(means.panels)}); places != means_places_) {
    math::Cells cells(means.cells);
    if (cells.count() > 0) cells.load(cells.all(), means.panels);
    near_means_ = graph_->near(cells);
    means_places_ = places;
  }
  if (model.classes.empty()) {
    study.votes = math::gather_rows(graph_->scores(near_means_, means.scores, given), node_of_row);
  } else {
    const auto [of_nodes, slope] = graph_->votes(near_means_, means.scores, given, means.calibration);
    study.votes = math::gather_rows(of_nodes, node_of_row);
    model.ensemble.graph_slope = slope;
  }

  // New rows will be scored from the means and the site's own labels.
  const std::vector<RowId>& labelled = data_.labels().rows;
  const Index mean_count = near_means_.points.rows();
  model.points.resize(mean_count + std::ssize(labelled), points_.cols());
  if (mean_count > 0) model.points.topRows(mean_count) = near_means_.points;
  model.points.bottomRows(std::ssize(labelled)) = math::gather_rows(points_, labelled);
  for (const RowId row : labelled) model.scores.add_row(study.votes.row(row).transpose());
}

Matrix RowLabeller::inputs(std::span<const RowId> rows) const {
  return features_ ? frame_.inputs(*features_, rows, points_) : Matrix(std::ssize(rows), 0);
}

/// Totals over a few rows could give those away. So a site with fewer labelled subjects than would make a group judges
/// by its release alone.
OwnLabels RowLabeller::own_labels(const LabelTargets& targets, const messages::LabelFigures& figures) const {
  const io::Release& release = *made_.release;
  const std::vector<RowId>& rows = data_.labels().rows;
  const std::vector<RowId> groups = labelled_groups(release);
  const auto place_of = [&](RowId group) {
    const auto found = std::ranges::lower_bound(groups, group);
    return RowId(found != groups.end() && *found == group ? found - groups.begin() : std::ssize(groups));
  };
  const auto group_of = [&](RowId row) { return release.of_rows ? row : made_.group_of_row[row]; };
  const std::vector<std::uint8_t> listed = review_list().were_listed(rows);

  OwnLabels own{.blurred = std::ssize(release.labels.rows) < cluster_.min_group(cluster_.client(site_))};
  if (own.blurred) {
    for (const math::NodeLabel& target : targets.of(release.labels))
      own.labels.push_back({target, place_of(target.node)});
    for (std::size_t i = 0; i < rows.size(); ++i)
      for (OwnLabels::Label& label : own.labels) label.fair &= !listed[i] || label.target.node != group_of(rows[i]);
    own.inputs =
        own.labels.empty() ? inputs({}) : frame_.inputs(*release.features(agreement_.schema), release.labels.rows);
  } else {
    const std::vector<io::RowKey> keys = io::keys_of_rows(data_, nullptr, cluster_.data, rows);
    for (const math::NodeLabel& target : targets.of(data_.labels())) {
      const std::size_t i = own.labels.size();
      own.labels.push_back({target, place_of(group_of(target.node)), keys[i].subject, !listed[i]});
    }
    own.inputs = inputs(rows);
  }
  // Nothing could speak for the only label of a class.
  for (OwnLabels::Label& label : own.labels)
    label.fair &= targets.is_regression() ||
                  (label.target.column < figures.counts.size() && figures.counts[label.target.column] > 1);
  return own;
}

void RowLabeller::study(const messages::Brief& brief, std::vector<LabelledMeans> examples) {
  connect_rows();
  check(brief);
  const LabelTargets targets(brief, data_.labels(), cluster_.job.task);
  const messages::LabelFigures& figures = brief.labels;
  Study study{
      brief.groups,
      targets.of(data_.labels()),
      {data_.options(), agreement_.schema, targets.names, {figures.offset, figures.unit, figures.deviation}, frame_}};
  math::Ensemble& ensemble = study.model.ensemble;
  ensemble.graph_prior = padded(figures.graph_prior, targets.outputs(), figures.graph_prior.minCoeff());
  ensemble.blend.deviation = targets.is_regression() ? 1 : 0;
  carry_scores(brief.means, study);

  std::vector<RowId> open;
  for (RowId row = 0; row < data_.rows(); ++row)
    if (!std::ranges::binary_search(data_.labels().rows, row) && !study.votes.row(row).isZero(0)) open.push_back(row);
  std::vector<RowId> sample(std::min(open_sample, std::ssize(open)));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = open[i * open.size() / sample.size()];
  Matrix open_inputs = inputs(sample);

  const bool counted = std::erase_if(examples, [&](const LabelledMeans& means) { return means.site == site_; }) > 0;
  OwnLabels own = own_labels(targets, figures);
  // The server leaves out targets that were released too coarsely.
  if (own.blurred && !counted && !brief.examples.empty()) own = {.inputs = inputs({})};
  study.held_out = cross_validate(own, examples, open_inputs, brief, targets, ensemble);
  // The classes' shares are estimated from these rows, which must be enough to hide in a total.
  if (!brief.examples.empty() && !targets.is_regression() && std::ssize(open) >= 5 * cluster_.privacy.min_group)
    study.open = {ensemble.scores(
                      math::gather_rows(study.votes, sample), [&] { return open_inputs; },
                      Vector::Ones(std::ssize(study.held_out.scores))),
                  5 * std::round(double(open.size()) / 5)};
  study_ = std::move(study);
}

math::Blend RowLabeller::own_blend(math::Blend blend, const Vector& open_means) const {
  const Index classes = std::ssize(study_->groups.class_names);
  if (!blend.is_sound(std::ssize(study_->held_out.scores), std::max<Index>(1, classes)) ||
      blend.is_regression() != (classes == 0) || (open_means.size() != 0 && open_means.size() != classes) ||
      !open_means.allFinite())
    refuse_scores();
  const Index outputs = study_->held_out.targets.cols();
  blend.bias = padded(blend.bias, outputs, blend.bias.minCoeff());
  blend.tilt = padded(blend.tilt, outputs, 1);
  return math::with_site_shares(std::move(blend), study_->open, open_means);
}

math::HeldOutTotals RowLabeller::assess(const messages::Assess& request) const {
  return math::total_up(study_->held_out, study_->open, own_blend(request.blend, request.open_means),
                        request.blend.bias.size());
}

messages::ResultCounts RowLabeller::deliver(const messages::Deliver& request) {
  io::RunModel& model = study_->model;
  model.ensemble.blend = own_blend(request.blend, request.open_means);
  io::SiteResult rows = model.answer(features_.get(), points_, study_->votes);
  for (const auto& [row, given_class, value] : study_->given) {
    rows.classes[row] = given_class;
    rows.confidence[row] = 1;
    if (model.classes.empty()) continue;
    rows.probabilities.row(row) = Eigen::RowVectorXf::Unit(rows.probabilities.cols(), given_class);
  }
  const io::SiteLabels& labels = data_.labels();
  for (std::size_t i = 0; i < labels.rows.size() && model.classes.empty(); ++i) {
    rows.values[labels.rows[i]] = labels.values[labels.spellings[i]];
    rows.margins[labels.rows[i]] = 0;
  }
  rows.review = review_list().choose(study_->groups.review, made_, rows, study_->given, model.ensemble.blend);

  if (!made_.release->of_rows) io::save_group_scores(folder_, *made_.release, study_->groups);
  if (points_.size() > 0 && !cluster_.completion.exact) io::leave_run_model(folder_, model);
  io::write_profiles(folder_, agreement_.schema);
  io::write_site_result(folder_, data_, rows);
  spdlog::info("wrote {}", (folder_ / "labels.csv").string());
  messages::ResultCounts counts = count_results(rows, labels, *made_.release, study_->groups.class_names.size());
  counts.changed = rounded_count(record_run(folder_, data_, made_, std::move(rows), request.estimate), *made_.release);
  return counts;
}

}  // namespace labelmesh::pipeline
