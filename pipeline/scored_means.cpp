#include "pipeline/scored_means.hpp"

#include "math/decision/ensemble.hpp"

namespace labelmesh::pipeline {
namespace {

using messages::ScoredMeans;

/// Beyond a node's few strongest votes, none could change a row's class.
constexpr std::size_t votes_sent = 4;
constexpr float least_vote_sent = 1e-3F;

void add_votes(const Eigen::Ref<const Eigen::RowVectorXf>& votes, std::vector<math::Entry>& entries) {
  const std::size_t first = entries.size();
  const float least = least_vote_sent * votes.maxCoeff();
  for (RowId each = 0; each < votes.size(); ++each)
    if (votes[each] >= least) entries.push_back({each, votes[each]});
  const std::size_t end = std::min(entries.size(), first + votes_sent);
  std::ranges::nth_element(entries.begin() + first, entries.begin() + end, entries.end(), std::greater(),
                           &math::Entry::value);
  entries.resize(end);
}

void add_value(float value, float variance, float weight, std::vector<math::Entry>& entries) {
  entries.insert(entries.end(), {{math::value_column, weight * value},
                                 {math::variance_column, weight * variance},
                                 {math::weight_column, weight}});
}

void add_scores(const Labelling& labelling, RowId node, math::SparseMatrix& scores) {
  const math::Decision& decision = labelling.decision;
  if (labelling.reached[node] && decision.classes.empty())
    add_value(float((labelling.values[node] - labelling.offset) / labelling.unit), decision.variance[node], 1,
              scores.entries);
  else if (labelling.reached[node])
    add_votes(decision.votes.row(node), scores.entries);
  scores.end_row();
}

ScoredMeans without_means(const Labelling& labelling) {
  return {.cells = {{0}}, .calibration = labelling.decision.calibration};
}

ScoredMeans scored(const Outcome& outcome, const math::PointIndex& index, Index first_group) {
  ScoredMeans means = without_means(outcome.labelling);
  means.cells = {index.cells.starts, index.cells.centres};
  means.panels = index.cells.panels(index.cells.all());
  for (const RowId group : index.row_of_node)
    add_scores(outcome.labelling, outcome.neighbourhood->node_of_row[first_group + group], means.scores);
  return means;
}

}  // namespace

ScoredMeans score_means(const Outcome& outcome, std::uint64_t seed) {
  if (outcome.index) return scored(outcome, *outcome.index, 0);
  return score_means(outcome, seed, 0, outcome.completion->points.rows());
}

ScoredMeans score_means(const Outcome& outcome, std::uint64_t seed, Index first, Index count) {
  if (count == 0) return without_means(outcome.labelling);
  return scored(outcome, math::PointIndex(outcome.completion->points.middleRows(first, count), seed), first);
}

ScoredMeans score_rows(const Outcome& outcome, Index first, Index count) {
  ScoredMeans rows = without_means(outcome.labelling);
  for (const RowId node : std::span(outcome.neighbourhood->node_of_row).subspan(first, count))
    add_scores(outcome.labelling, node, rows.scores);
  return rows;
}

messages::HeldOutGroups hold_out_groups(const Outcome& outcome, Index first, const io::SiteLabels& labels) {
  const math::Given& given = outcome.labelling.given;
  const math::Decision& decision = outcome.labelling.decision;
  const bool regression = decision.classes.empty();
  messages::HeldOutGroups held{.slope = decision.held_out_slope};
  for (std::size_t i = 0; i < labels.rows.size(); ++i) {
    if (i > 0 && labels.rows[i] == labels.rows[i - 1]) continue;
    const RowId node = outcome.neighbourhood->node_of_row[first + labels.rows[i]];
    const Index place = std::ranges::lower_bound(given.nodes, node) - given.nodes.begin();
    // The targets of a coarse site are not among the given ones.
    if (place < std::ssize(given.nodes) && given.nodes[place] == node && !std::isnan(decision.held_out(place, 0))) {
      if (regression) {
        add_value(decision.held_out(place, 0), 1, 1, held.scores.entries);
        add_value(given.values(place, 0), 1, given.count(place), held.labels.entries);
      } else {
        add_votes(decision.held_out.row(place), held.scores.entries);
        for (RowId each = 0; each < given.values.cols(); ++each)
          if (const float share = given.values(place, each); share > 0)
            held.labels.entries.push_back({each, share * given.count(place)});
      }
    }
    held.scores.end_row();
    held.labels.end_row();
  }
  return held;
}

}  // namespace labelmesh::pipeline
