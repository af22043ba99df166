#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// How well distances survive completion at one rank.
struct RankPoint {
  Index rank = 0;
  double rho = 0;     ///< r / (d + 2)
  double gamma = 0;   ///< 1 − the relative error of the squared distances, each matrix divided by its mean
  double recall = 0;  ///< the share of true neighbours that stay neighbours, which γ flatters
};

/// Measures a sample of rows on the first few of the `axes`, for ranks up to their number.
std::vector<RankPoint> rank_curve(const MatrixView& rows, const Matrix& axes, Index neighbours);

/// Up to this rank, more axes improve the neighbours; beyond it they mostly add noise and time.
inline constexpr Index usual_rank = 50;

/// The rank for data of so many columns, with these variances along its first principal axes: the usual one, or less
/// where the further axes carry nothing.
Index choose_rank(Index columns, const VectorD& variances);

}  // namespace labelmesh::math
