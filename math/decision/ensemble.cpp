#include "math/decision/ensemble.hpp"

#include "math/columns.hpp"
#include "math/completion/anchors.hpp"
#include "math/decision/trust.hpp"
#include "math/graph/targets.hpp"
#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr float least_vote_total = 1e-20F;

/// Rows are not capped, and the squares of a huge one must still fit a float.
Matrix bounded(const Matrix& cells, float bound) {
  return cells.array().isNaN().select(0, cells).cwiseMax(-bound).cwiseMin(bound);
}

/// The leading class gets the logistic of its margin times the slope, and the others share the rest by their squared
/// votes. Where its margin is negative, a slope above 2 could put another class ahead.
Matrix vote_probabilities(Matrix votes, float slope) {
  for (Index row = 0; row < votes.rows(); ++row) {
    const auto [best, margin] = Choice::of(votes, row);
    const float lead = Calibration{margin < 0 ? std::min(slope, 2.F) : slope}(margin);
    auto shares = votes.row(row).array();
    shares = shares.square() + 1e-12F;
    shares[best] = 0;
    shares *= (1 - lead) / (shares.sum() + 1e-30F);
    shares[best] = lead;
  }
  return votes;
}

/// Scaled rows have a length of about 1. A cell far beyond that would only drown the others.
constexpr float largest_learner_input = 10;

/// The blend was fitted to models that lacked a fifth of the labels, and to groups. The rows' scores are a little
/// surer.
constexpr float gain_of_all_labels = 1.06F;

}  // namespace

Matrix Frame::points(const Features& features) const { return bounded(coordinates(features, scaling, basis), 1e15F); }

Matrix Frame::inputs(const Features& features, std::span<const RowId> rows) const {
  Matrix cells = read_rows(features, rows);
  scaling.apply(cells);
  if (to_principal.size() > 0) cells = product(product(cells, Packed::of(basis)), Packed::of(to_principal));
  return bounded(cells, largest_learner_input);
}

Matrix Frame::inputs(const Features& features, std::span<const RowId> rows, const Matrix& points) const {
  if (to_principal.size() == 0) return inputs(features, rows);
  return bounded(product(gather_rows(points, rows), Packed::of(to_principal)), largest_learner_input);
}

Matrix Ensemble::graph_scores(const MatrixView& votes, float slope) const {
  const Eigen::ArrayXf totals = blend.is_regression() ? Vector(votes.col(weight_column)) : votes.rowwise().sum();
  const Eigen::ArrayXf scales = totals.max(least_vote_total).inverse();
  Matrix found = blend.is_regression() ? Matrix(votes.col(value_column).array() * scales - graph_prior[0])
                                       : log_ratios(vote_probabilities(votes.array().colwise() * scales, slope),
                                                    graph_prior, 0.01F / float(votes.cols()));
  for (Index row = 0; row < found.rows(); ++row)
    if (!(totals[row] > least_vote_total)) found.row(row).setConstant(NAN);
  return found;
}

Matrix Ensemble::learner_scores(const Learner& learner, Matrix predictions) const {
  // The given values span 1. A linear model could run far beyond them.
  if (blend.is_regression()) return predictions.cwiseMax(-1).cwiseMin(1).array() - label_mean[0];
  const float floor = 0.04F / float(predictions.cols());
  return log_ratios(std::move(predictions), label_mean, floor, sharpness_of(learner));
}

LearnerScores Ensemble::scores(const MatrixView& votes, const std::function<Matrix()>& inputs,
                               const Vector& wanted) const {
  LearnerScores all(wanted.size());
  all.front() = graph_scores(votes, graph_slope);
  Matrix rows;
  for (Index place = 1; place < wanted.size(); ++place) {
    if (wanted[place] == 0) continue;
    if (!learners.empty() && rows.size() == 0) rows = inputs();
    all[place] =
        learners.empty() ? all.front() : learner_scores(learners[place - 1], predict(learners[place - 1], rows));
  }
  return all;
}

Answers Ensemble::answer(const Frame& frame, const Features* features, const Matrix& points, const Matrix& votes,
                         const Vector& trust) const {
  const float gain = blend.is_regression() || learners.empty() ? 1 : gain_of_all_labels;
  Answers answers{Matrix(votes.rows(), blend.bias.size()), {}, std::vector<std::uint8_t>(votes.rows())};
  parallel_for(votes.rows(), 512, [&](Index first, Index count) {
    LearnerScores found = scores(
        votes.middleRows(first, count), [&] { return frame.inputs(*features, row_range(first, count), points); },
        blend.weights);
    for (Matrix& each : found)
      if (each.size() > 0) each.array().colwise() *= gain * trust.segment(first, count).array();
    answers.outputs.middleRows(first, count) = blend.answers(found);
    for (Index i = 0; i < count; ++i) answers.reached[first + i] = !std::isnan(found.front()(i, 0));
  });
  if (blend.is_regression())
    answers.deviations =
        blend.deviation *
        (votes.col(variance_column).array() / votes.col(weight_column).array().max(least_vote_total)).sqrt();
  return answers;
}

}  // namespace labelmesh::math
