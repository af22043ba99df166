#include "math/decision/row_scores.hpp"

#include <algorithm>
#include <array>

#include "math/decision/class_densities.hpp"
#include "math/decision/trust.hpp"
#include "math/graph/weights.hpp"
#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr Index nearest_means = 5;
constexpr int smoothing_steps = 3;

/// The site's own graph only smooths, so any near rows will do.
constexpr double smoothing_recall = 0.8;

Matrix mean_of_scores(const SparseMatrix& walk, const SparseMatrix& scores, const Given& given) {
  Matrix means = Matrix::Zero(walk.rows(), given.values.cols());
  parallel_for(walk.rows(), 8192, [&](Index first, Index count) {
    for (Index node = first; node < first + count; ++node)
      for (const Entry& step : walk.row(node))
        if (step.column >= scores.rows())
          means.row(node) += step.value * given.values.row(step.column - scores.rows());
        else
          for (const Entry& score : scores.row(step.column)) means(node, score.column) += step.value * score.value;
  });
  return means;
}

/// The weighting widens the margins and the smoothing narrows them, and the calibration knows them as they were. So its
/// slope is changed until a sample of rows is as sure, on average, as their nearest means are.
Calibration matched(Calibration calibration, const Matrix& votes, const SparseMatrix& to_means,
                    const SparseMatrix& mean_votes) {
  std::vector<float> margins;
  double wanted = 0;
  Matrix of_mean(1, votes.cols());
  for (Index node = 0; node < votes.rows(); node += votes.rows() / 2000 + 1) {
    const auto steps = to_means.row(node);
    const auto nearest =
        std::ranges::find_if(steps, [&](const Entry& step) { return step.column < mean_votes.rows(); });
    if (nearest == steps.end() || mean_votes.row(nearest->column).empty()) continue;
    of_mean.setZero();
    for (const Entry& vote : mean_votes.row(nearest->column)) of_mean(vote.column) = vote.value;
    wanted += calibration(Choice::of(of_mean, 0).margin);
    margins.push_back(Choice::of(votes, node).margin);
  }
  if (margins.size() < 30) return calibration;
  // Bisection on the logarithm of a factor from 1/4 to 4.
  float factor = 2;
  for (int step = 0; step < 10; ++step, factor = std::sqrt(factor)) {
    double found = 0;
    for (const float margin : margins) found += calibration(margin);
    calibration.slope *= found < wanted ? factor : 1 / factor;
  }
  return calibration;
}

}  // namespace

Matrix all_points(const Cells& cells) {
  Matrix points(cells.points(), cells.centres.cols());
  for (Index cell = 0; cell < cells.count(); ++cell)
    points.middleRows(cells.starts[cell], cells.size(cell)) = cells.targets(cell).points();
  return points;
}

RowGraph::RowGraph(const Matrix& points, Index neighbours)
    : index_(points, 1),
      walk_(walk_to(neighbours > 0 ? index_.neighbours(neighbours, smoothing_recall)
                                   : Candidates(index_.cells.points(), 0))) {}

RowGraph::NearMeans RowGraph::near(const Cells& means) const {
  if (means.count() == 0) return {{}, Candidates(walk_.rows(), 0)};
  return {all_points(means), search_from(index_.cells, means, nearest_means)};
}

SparseMatrix RowGraph::walk_to_means(const NearMeans& means, const Given& given) const {
  const Candidates& near_means = means.of_nodes;
  if (given.nodes.empty() || means.points.rows() == 0) return walk_to(near_means);
  Matrix points(std::ssize(given.nodes), means.points.cols());
  for (Index i = 0; i < points.rows(); ++i) points.row(i) = index_.cells.point(given.nodes[i]);
  const PointIndex labels(points, 1);
  Candidates near_labels = search_from(index_.cells, labels.cells, nearest_means);
  for (Candidate& each : near_labels.reshaped<Eigen::RowMajor>())
    if (each != no_candidate)
      each = make_candidate(distance_of(each), RowId(means.points.rows() + labels.row_of_node[point_of(each)]));
  Candidates nearest(walk_.rows(), std::min(nearest_means, near_means.cols() + near_labels.cols()));
  std::array<Candidate, 2 * nearest_means> both{};
  for (Index node = 0; node < nearest.rows(); ++node) {
    std::ranges::merge(near_means.row(node), near_labels.row(node), both.begin());
    std::copy_n(both.begin(), nearest.cols(), &nearest(node, 0));
  }
  return walk_to(nearest);
}

Matrix RowGraph::smoothed(const Matrix& start, const Given& given) const {
  Matrix scores = start;
  for (int step = 0; step <= smoothing_steps; ++step) {
    if (step > 0 && !walk_.entries.empty()) scores = (start + product(walk_, scores)) / 2;
    for (Index i = 0; i < given.values.rows(); ++i) scores.row(given.nodes[i]) = given.values.row(i);
  }
  return scores;
}

Matrix RowGraph::scores(const NearMeans& means, const SparseMatrix& mean_scores, const Given& given) const {
  return smoothed(mean_of_scores(walk_to_means(means, given), mean_scores, given), given);
}

RowGraph::Votes RowGraph::votes(const NearMeans& means, const SparseMatrix& mean_votes, const Given& given,
                                Calibration calibration) const {
  const SparseMatrix to_means = walk_to_means(means, given);
  Matrix votes = mean_of_scores(to_means, mean_votes, given);
  if (means.points.rows() > 0) weigh_by_class_density(means.points, mean_votes, all_points(index_.cells), votes);
  votes = smoothed(votes, given);
  const Vector totals = votes.rowwise().sum();
  votes.array().colwise() /= totals.array().max(1e-20F);
  const float slope = matched(calibration, votes, to_means, mean_votes).slope;
  return {std::move(votes), slope};
}

}  // namespace labelmesh::math
