#include "math/release/own_frame.hpp"

#include "math/completion/anchors.hpp"

namespace labelmesh::math {

Matrix points_in_own_frame(const Features& rows, const Features& capped, const ScalingOptions& options) {
  constexpr Index rank = 32;
  constexpr std::uint64_t seed = 1;
  const Index wanted = std::max(std::clamp<Index>(rows.rows() / 8, 500, 4000), 400'000 / rows.columns());
  Matrix sample = sample_rows(rows, std::min(1.0, double(wanted) / double(rows.rows())), seed);
  const Scaling scaling = choose_scaling(column_totals(sample, options), options);
  Matrix basis = first_basis(rows.columns(), rank, seed);
  if (basis.cols() == rows.columns()) return coordinates(capped, scaling, basis);
  scaling.apply(sample);
  basis = orthonormal(covariance_product(sample, basis).cast<float>());
  return coordinates(capped, scaling,
                     principal_axes(covariance_product(sample, basis).cast<float>()).directions.leftCols(rank));
}

}  // namespace labelmesh::math
