#pragma once

#include "math/random.hpp"
#include "math/scaling.hpp"

/// Closed-form completion. One anchor lies at the mean and one along each principal axis, under a secret rotation.
/// A row's squared distances to them and its coordinates on the axes determine each other, so sites send the
/// coordinates: the factor V of the whole distance matrix.
///
/// The axes come from subspace iteration on the covariance C of a sample. Each site multiplies its own part of C by
/// the current basis, and only the sum of these products is ever seen.
namespace labelmesh::math {

/// The share of the `rows` at all sites that the totals and the axes are taken from.
double sample_share(Index rows, Index columns);

/// That share of a site's rows, drawn at random.
Matrix sample_rows(const Features& features, double share, std::uint64_t seed);

/// A site's part of C times `basis`, up to the number of rows.
MatrixD covariance_product(const MatrixView& sample, const Matrix& basis);

/// The basis to start from when up to `rank` axes are sought. For few columns it spans them all.
Matrix first_basis(Index columns, Index rank, std::uint64_t seed);

/// How many products it takes, starting from `basis`.
int passes_needed(const Matrix& basis);

/// Orthonormal columns with the same span.
Matrix orthonormal(const Matrix& columns);

struct Axes {
  Matrix directions;  ///< a column each, the strongest first
  VectorD variances;  ///< along them, up to a common factor
};

/// The axes, from the sum of the last products.
Axes principal_axes(const Matrix& product);

/// The same span in a frame that only `secret` knows.
Matrix rotated(const MatrixView& directions, Random& secret);

/// Each row's coordinates on the axes.
Matrix coordinates(const Features& features, const Scaling& scaling, const Matrix& axes);

}  // namespace labelmesh::math
