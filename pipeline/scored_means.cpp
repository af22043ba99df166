#include "pipeline/scored_means.hpp"

namespace labelmesh::pipeline {
namespace {

using messages::ScoredMeans;

/// Beyond a node's few strongest votes, none could change a row's class.
constexpr std::size_t votes_sent = 4;
constexpr float least_vote_sent = 1e-3F;

void add_scores(const Labelling& labelling, RowId node, math::SparseMatrix& scores) {
  const math::Decision& decision = labelling.decision;
  auto& entries = scores.entries;
  if (labelling.reached[node] && decision.classes.empty()) {
    entries.push_back({ScoredMeans::value, float((labelling.values[node] - labelling.offset) / labelling.unit)});
    entries.push_back({ScoredMeans::confidence, decision.confidence[node]});
    entries.push_back({ScoredMeans::weight, 1});
  } else if (labelling.reached[node]) {
    const std::size_t first = entries.size();
    for (RowId each = 0; each < decision.votes.cols(); ++each)
      if (decision.votes(node, each) >= least_vote_sent) entries.push_back({each, decision.votes(node, each)});
    const std::size_t end = std::min(entries.size(), first + votes_sent);
    std::ranges::nth_element(entries.begin() + first, entries.begin() + end, entries.end(), std::greater(),
                             &math::Entry::value);
    entries.resize(end);
  }
  scores.end_row();
}

ScoredMeans without_means(const Labelling& labelling) {
  return {.cells = {{0}},
          .calibration = labelling.decision.calibration,
          .offset = labelling.offset,
          .unit = labelling.unit};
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

}  // namespace labelmesh::pipeline
