#include "math/coding/code.hpp"

#include <numbers>
#include <numeric>

#include <Eigen/QR>

namespace labelmesh::math {
namespace {

/// Decoding may magnify the products' rounding errors this much. The solver's last check absorbs what is left.
constexpr double largest_gain = 1e4;

VectorD times(const VectorD& polynomial, const VectorD& factor) {
  VectorD result = VectorD::Zero(polynomial.size() + factor.size() - 1);
  for (Index i = 0; i < factor.size(); ++i) result.segment(i, polynomial.size()) += factor[i] * polynomial;
  return result;
}

/// The real polynomial whose `spare` roots lie around −1 on the unit circle, 2π stride / n apart.
VectorD polynomial_with_roots(Index n, Index spare, Index stride) {
  VectorD polynomial = VectorD::Ones(1 + spare % 2);
  for (Index half_steps = spare - 1; half_steps > 0; half_steps -= 2) {
    const double angle = std::numbers::pi * double(stride * half_steps) / double(n);
    polynomial = times(polynomial, Eigen::Vector3d(1, 2 * std::cos(angle), 1));
  }
  return polynomial;
}

}  // namespace

MatrixD mds_generator(Index n, Index k) {
  // The shares are the blocks convolved with a polynomial, so they vanish at its roots. With the roots evenly spaced
  // and the stride coprime to n, any n − k lost shares are the unknowns of a Vandermonde system on distinct points of
  // the unit circle: a Fourier code in a banded basis. The stride that gives the smallest coefficients spreads the
  // roots around the circle, which keeps that basis well conditioned.
  VectorD best = polynomial_with_roots(n, n - k, 1);
  for (Index stride = 2; stride < n; ++stride) {
    const VectorD other = polynomial_with_roots(n, n - k, stride);
    if (std::gcd(stride, n) == 1 && other.norm() < best.norm() - 1e-9) best = other;
  }
  best = (best.array().abs() < 1e-9).select(0, best);
  MatrixD generator = MatrixD::Zero(n, k);
  for (Index block = 0; block < k; ++block) generator.col(block).segment(block, best.size()) = best;
  return generator;
}

MatrixD replication_generator(Index n, Index k) {
  MatrixD generator = MatrixD::Zero(n, k);
  for (Index share = 0; share < n; ++share) generator(share, share % k) = 1;
  return generator;
}

std::optional<Matrix> decoding_matrix(const MatrixD& generator, const std::vector<int>& shares) {
  if (std::ssize(shares) < generator.cols()) return std::nullopt;
  const Eigen::MatrixXd rows = generator(shares, Eigen::all);
  const Eigen::HouseholderQR<Eigen::MatrixXd> factors(rows);
  if (factors.matrixQR().diagonal().cwiseAbs().minCoeff() < 1e-9) return std::nullopt;
  const Eigen::MatrixXd inverse = factors.solve(Eigen::MatrixXd::Identity(rows.rows(), rows.rows()));
  const double gain = (inverse * rows.rowwise().norm().asDiagonal()).rowwise().norm().maxCoeff();
  if (gain > largest_gain) return std::nullopt;
  return (inverse.array().abs() < 1e-12).select(0, inverse).cast<float>();
}

}  // namespace labelmesh::math
