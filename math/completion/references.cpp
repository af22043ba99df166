#include "math/completion/references.hpp"

#include <Eigen/Eigenvalues>

#include "math/kernels/product.hpp"
#include "math/planning/rank_curve.hpp"

namespace labelmesh::math {

ReferenceFrame reference_frame(const Matrix& squares, std::optional<Index> rank) {
  Eigen::MatrixXd gram = squares.cast<double>();
  const VectorD means = gram.rowwise().mean();
  gram = -((gram.colwise() - means).rowwise() - means.transpose()).array() / 2 - means.mean() / 2;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram);
  const VectorD variances = solver.eigenvalues().reverse();

  // Trilateration divides by an axis's spread, so a faint axis magnifies rounding, and any part of the distances that
  // is not Euclidean. The most negative eigenvalue tells the size of that part.
  const double floor = std::max(1e-6 * variances[0], -variances.minCoeff() / 2);
  const Index kept = std::clamp<Index>((variances.array() > floor).count(), 1, rank.value_or(usual_rank));
  const VectorD factors = -variances.head(kept).cwiseSqrt().cwiseInverse() / 2;
  const Eigen::MatrixXd directions = solver.eigenvectors().rowwise().reverse().leftCols(kept);
  return {means.cast<float>(), (directions * factors.asDiagonal()).cast<float>()};
}

Matrix trilaterate(const Matrix& squares, const ReferenceFrame& frame) {
  return product(Matrix(squares.rowwise() - frame.centre.transpose()), Packed::of(frame.axes));
}

}  // namespace labelmesh::math
