#include "math/learners/linear.hpp"

#include "math/columns.hpp"
#include "math/kernels/product.hpp"
#include "math/learners/inverse.hpp"
#include "math/training/loss.hpp"

namespace labelmesh::math {
namespace {

constexpr Index linear_folds = 5;
constexpr int logistic_steps = 25;

/// The cross-entropy of class probabilities, or the squared error of values.
float loss_of(const Matrix& predicted, const LabelledSet& examples) {
  if (examples.is_regression()) return examples.precisions().dot((predicted - examples.targets).col(0).cwiseAbs2());
  const Vector of_given = predicted.cwiseProduct(examples.targets).rowwise().sum();
  return -examples.precisions().dot((of_given.array() + 0.01F).log().matrix());
}

}  // namespace

Linear Linear::solve(const LabelledSet& examples, float penalty) {
  const Index inputs = examples.rows.cols();
  const Vector weights = examples.precisions();
  const Eigen::RowVectorXf centre = examples.rows.colwise().mean();
  Matrix x = Matrix::Ones(examples.count(), inputs + 1);
  x.leftCols(inputs) = examples.rows.rowwise() - centre;
  const Matrix weighted = weights.asDiagonal() * x;
  Vector penalties = Vector::Constant(inputs + 1, penalty);
  penalties[inputs] = 0.01F;

  // The curvature of the softmax is at most ½ (Böhning), so one inverse serves all of Nesterov's steps.
  // For the squared error it is 1, and the first step is exact.
  const bool regression = examples.is_regression();
  Matrix curvature(inputs + 1, inputs + 1);
  multiply_transposed(x, weighted, curvature);
  curvature *= regression ? 1 : 0.5F;
  curvature.diagonal() += penalties;
  const Matrix inverse = positive_inverse(curvature);
  Matrix found = Matrix::Zero(inputs + 1, examples.targets.cols());
  Matrix ahead = found;
  Matrix outputs(examples.count(), found.cols());
  Matrix gradient = found;
  Matrix next = found;
  for (int step = 0; step < (regression ? 1 : logistic_steps); ++step) {
    multiply(x, Packed::of(ahead), outputs);
    if (!regression) softmax(outputs);
    outputs = examples.targets - outputs;
    multiply_transposed(weighted, outputs, gradient);
    gradient -= penalties.asDiagonal() * ahead;
    next = ahead;
    multiply(inverse, Packed::of(gradient), next, Update::add);
    ahead = next + float(step) / float(step + 3) * (next - found);
    found = next;
  }
  found.row(inputs) -= centre.lazyProduct(found.topRows(inputs));
  return {found};
}

Fitted<Linear> Linear::fit(const LabelledSet& examples) {
  const float variance = (examples.rows.rowwise() - examples.rows.colwise().mean()).cwiseAbs2().mean() + 1e-12F;
  Matrix best;
  float chosen = 0;
  for (const float penalty : {4 * variance, 0.6F * variance, 0.1F * variance}) {
    Matrix held_out(examples.count(), examples.targets.cols());
    for (Index fold = 0; fold < linear_folds; ++fold) {
      const auto [kept, held] = split_blocks(examples.blocks, fold, linear_folds);
      held_out(held, Eigen::all) = solve(examples.subset(kept), penalty).predict(gather_rows(examples.rows, held));
    }
    if (chosen > 0 && loss_of(held_out, examples) >= loss_of(best, examples)) break;
    best = std::move(held_out);
    chosen = penalty;
  }
  return {solve(examples, chosen), best};
}

Matrix Linear::predict(const MatrixView& rows) const {
  Matrix outputs = coefficients.bottomRows(1).replicate(rows.rows(), 1);
  multiply(rows, Packed::of(coefficients.topRows(rows.cols())), outputs, Update::add);
  if (outputs.cols() > 1) softmax(outputs);
  return outputs;
}

}  // namespace labelmesh::math
