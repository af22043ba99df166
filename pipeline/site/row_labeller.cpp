#include "pipeline/site/row_labeller.hpp"

#include <spdlog/spdlog.h>

#include "io/archive.hpp"
#include "io/data/text.hpp"
#include "io/release/group_scores.hpp"
#include "math/completion/anchors.hpp"
#include "pipeline/private_log.hpp"

namespace labelmesh::pipeline {
namespace {

using Means = messages::ScoredMeans;

constexpr std::int64_t count_rounding = 5;
constexpr float least_weight = 1e-20F;

bool is_sound(const Means& means, const io::SiteResult& groups, Index own_groups, Index rank, Index columns) {
  const auto& starts = means.cells.starts;
  const math::SparseMatrix& scores = means.scores;
  const auto fits = [&](const io::ReviewItem& item) {
    return item.row < own_groups && item.suggested < std::ssize(groups.class_names);
  };
  return std::ssize(starts) == means.cells.count() + 1 && starts.front() == 0 &&
         std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end() &&
         (means.cells.count() == 0 || means.cells.centres.cols() == rank) && scores.rows() == starts.back() &&
         std::ranges::is_sorted(scores.starts) && scores.starts.back() == scores.entries.size() &&
         std::ranges::all_of(scores.entries, [&](const math::Entry& score) { return score.column < columns; }) &&
         std::ranges::all_of(groups.review, fits);
}

}  // namespace

void RowLabeller::expect(Agreement agreement) {
  if (features_ && io::pack(agreement) == io::pack(agreement_)) return;
  graph_.reset();
  features_ = data_.features(agreement.schema);
  agreement_ = std::move(agreement);
}

void RowLabeller::connect_rows() {
  if (!features_ || graph_) return;
  Matrix points = math::coordinates(*features_, agreement_.scaling, agreement_.basis);
  // Rows are not capped, and the squares of a huge one must still fit a float.
  points = points.array().isNaN().select(0, points).cwiseMax(-1e15F).cwiseMin(1e15F);
  graph_.emplace(points, cluster_.graph.neighbours);
}

std::vector<std::int32_t> RowLabeller::own_classes(std::vector<std::string>& names) const {
  const io::SiteLabels& given = data_.labels();
  if (cluster_.job.task == config::Task::regression) return {};
  std::map<std::string, std::int32_t> by_key;
  for (const std::string& name : names) by_key.emplace(io::value_key(name), by_key.size());
  std::vector<std::int32_t> of_text;
  for (const std::string& text : given.texts) {
    const auto [entry, is_new] = by_key.try_emplace(io::value_key(text), names.size());
    if (is_new) names.push_back(text);
    of_text.push_back(entry->second);
  }
  std::vector<std::int32_t> classes(given.rows.size());
  std::ranges::transform(given.spellings, classes.begin(), [&](auto spelling) { return of_text[spelling]; });
  return classes;
}

io::SiteResult RowLabeller::label_rows(const io::SiteResult& groups, const Means& means) {
  const bool regression = cluster_.job.task == config::Task::regression;
  if (!is_sound(means, groups, made_.release->groups(), agreement_.basis.cols(),
                regression ? Index(Means::regression_columns) : std::ssize(groups.class_names)))
    throw std::runtime_error("the server sent scores that do not fit; check that it runs an unchanged labelmesh");
  connect_rows();
  const std::vector<RowId>& node_of_row = graph_->node_of_row();

  io::SiteResult rows{.class_names = groups.class_names};
  const io::SiteLabels& labels = data_.labels();
  const std::vector<std::int32_t> classes = own_classes(rows.class_names);
  std::vector<math::NodeLabel> placed;
  for (std::size_t i = 0; i < labels.rows.size(); ++i)
    placed.push_back({node_of_row[labels.rows[i]], regression ? 0 : classes[i],
                      regression ? float((labels.values[labels.spellings[i]] - means.offset) / means.unit) : 1});
  math::Cells cells(means.cells);
  if (cells.count() > 0) cells.load(cells.all(), means.panels);

  if (regression) {
    math::Given given = math::average_labels(std::move(placed), Means::regression_columns);
    given.values.rightCols(2).setOnes();
    const Matrix scores = graph_->scores(cells, means.scores, given);
    for (const RowId node : node_of_row) {
      const float weight = std::max(scores(node, Means::weight), least_weight);
      rows.classes.push_back(weight > least_weight ? 0 : -1);
      rows.confidence.push_back(scores(node, Means::confidence) / weight);
      rows.values.push_back(means.offset + means.unit * scores(node, Means::value) / weight);
    }
  } else {
    const math::Given given = math::average_labels(std::move(placed), std::ssize(rows.class_names));
    const math::Decision decision = graph_->decide(cells, means.scores, given, means.calibration);
    for (const RowId node : node_of_row) {
      rows.classes.push_back(decision.classes[node]);
      rows.confidence.push_back(decision.confidence[node]);
    }
  }
  rows.review = choose_rows(groups.review, rows, classes);
  io::save_group_scores(folder_, *made_.release, groups);
  return rows;
}

/// Of a group that is worth a label, the member that is most surely of the group's kind, whose label then speaks for
/// the others. Of a group with a doubtful label, the members whose labels are not the likelier class.
std::vector<io::ReviewItem> RowLabeller::choose_rows(const std::vector<io::ReviewItem>& groups,
                                                     const io::SiteResult& rows,
                                                     std::span<const std::int32_t> given_classes) const {
  const auto members = math::Partition::of(made_.group_of_row, made_.release->groups());
  const std::vector<RowId>& labelled = data_.labels().rows;
  std::vector<io::ReviewItem> items;
  for (const io::ReviewItem& group : groups) {
    std::optional<io::ReviewItem> next;
    for (const RowId row : members[group.row]) {
      const auto label = std::ranges::lower_bound(labelled, row);
      const bool is_given = label != labelled.end() && *label == row;
      if (group.suggested >= 0 && is_given && given_classes[label - labelled.begin()] != group.suggested)
        items.push_back({row, group.suggested, group.rank, group.confidence});
      if (group.suggested < 0 && !is_given && (!next || rows.confidence[row] > next->confidence))
        next = {row, -1, group.rank, rows.confidence[row]};
    }
    if (next) items.push_back(*next);
  }
  return items;
}

messages::ResultCounts RowLabeller::write(const io::SiteResult& rows) const {
  const auto is_class = [&](std::int32_t each) { return each < std::max<Index>(1, std::ssize(rows.class_names)); };
  if (std::ssize(rows.classes) != data_.rows() || std::ssize(rows.confidence) != data_.rows() ||
      !std::ranges::all_of(rows.classes, is_class))
    throw std::runtime_error("the server sent labels that do not fit; check that it runs an unchanged labelmesh");
  io::write_site_result(folder_, data_, rows);
  spdlog::info("wrote {}", (folder_ / "labels.csv").string());

  // A given label stays, whatever its node's class.
  std::vector<std::string> names = rows.class_names;
  const std::vector<std::int32_t> given = own_classes(names);
  std::vector<std::int32_t> classes = rows.classes;
  for (std::size_t i = 0; i < given.size(); ++i) classes[data_.labels().rows[i]] = given[i];
  messages::ResultCounts counts{.rows = data_.rows(),
                                .given = std::ssize(data_.labels().rows),
                                .unreached = std::ranges::count(classes, -1),
                                .by_class = std::vector<std::int64_t>(names.size())};
  counts.propagated = counts.rows - counts.given - counts.unreached;
  for (const std::int32_t each : classes)
    if (each >= 0 && !names.empty()) ++counts.by_class[each];
  if (made_.release->of_rows) return counts;

  if (counts.unreached > 0) log_privately(false, fmt::format("{} of its rows are unreached", counts.unreached));
  const auto round = [](std::int64_t& count) {
    count = (count + count_rounding / 2) / count_rounding * count_rounding;
  };
  for (auto* count : {&counts.rows, &counts.propagated, &counts.unreached}) round(*count);
  std::ranges::for_each(counts.by_class, round);
  // The release has told these exactly.
  counts.given = std::ssize(made_.release->labels.rows);
  return counts;
}

}  // namespace labelmesh::pipeline
