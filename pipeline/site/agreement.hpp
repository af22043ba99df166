#pragma once

#include "config/cluster.hpp"
#include "io/data/schema.hpp"
#include "io/trust/site_key.hpp"

namespace labelmesh::pipeline {

/// What the sites have settled among themselves: the content of a SealedState. In each step every site contributes, the
/// server adds the masked parts, and one site concludes.
struct Agreement {
  enum class Step : std::uint8_t { columns, scaling, axes, complete };

  Step step = Step::columns;
  io::Schema schema;
  std::int64_t sites = 0;
  double sample_share = 0;
  math::Scaling scaling;
  std::int64_t passes_left = 0;
  Matrix basis;            ///< of the next pass; at the end, the anchors' axes
  bool for_curve = false;  ///< all axes are kept, in their order, to measure ranks and not to locate rows
  std::int64_t chosen_rank = 0;
  float unit = 1;  ///< sites that bring distances divide them by this

  void settle_columns(std::span<const io::Survey> surveys, const config::Cluster& cluster);

  /// For sites that bring distances, the only step. `scaling.centre` and `basis` become the references' frame.
  void settle_references(const Matrix& distances, const config::Cluster& cluster);

  /// The first one follows from the seed, and does not travel.
  Matrix next_basis(const config::Cluster& cluster) const;

  /// Takes the total of all sites' contributions to the current step.
  void settle(const MatrixD& total, const config::Cluster& cluster);

 private:
  /// Takes scaled rows back to the unit of the data.
  float own_unit() const;
  void settle_scaling(const MatrixD& totals, const config::Cluster& cluster);
  void settle_axes(const Matrix& product, const config::Cluster& cluster);
};

/// Scaled rows have a mean squared length of about 1, so their covariance products fit one limb.
inline constexpr io::FixedPoint covariance_format{-28, 1};

}  // namespace labelmesh::pipeline
