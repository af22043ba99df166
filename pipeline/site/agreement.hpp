#pragma once

#include "config/cluster.hpp"
#include "io/data/schema.hpp"
#include "io/trust/site_key.hpp"
#include "math/decision/ensemble.hpp"
#include "pipeline/site/labelled_means.hpp"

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
  float unit = 1;         ///< sites that bring distances divide them by this
  Vector column_weights;  ///< on the scaled columns, in the graph only; empty for none
  Matrix to_principal;    ///< as in math::Frame

  /// Data of more columns than this travel only as projections on the common axes.
  bool is_wide() const { return schema.features > 256; }

  /// Whether the labelled groups are to weight the columns. A stated σ is in the unit of the columns as they are.
  bool weighs_columns(const config::Cluster& cluster) const {
    return cluster.learns_from_columns() && !is_wide() && !for_curve && !cluster.graph.sigma;
  }

  math::Frame frame() const { return {scaling, basis, to_principal}; }

  void settle_columns(std::span<const io::Survey> surveys, std::span<const io::Profile> profiles,
                      const config::Cluster& cluster);

  /// For sites that bring distances, the only step. `scaling.centre` and `basis` become the references' frame.
  void settle_references(const Matrix& distances, const config::Cluster& cluster);

  /// The first one follows from the seed, and does not travel.
  Matrix next_basis(const config::Cluster& cluster) const;

  /// Takes the total of all sites' contributions to the current step, and their labelled means if it weighs columns.
  void settle(const MatrixD& total, std::span<const LabelledMeans> labelled, const config::Cluster& cluster);

 private:
  /// Takes scaled rows back to the unit of the data.
  float own_unit() const;
  void settle_scaling(const MatrixD& totals, std::span<const LabelledMeans> labelled, const config::Cluster& cluster);
  void settle_axes(const Matrix& product, const config::Cluster& cluster);
};

/// Scaled rows have a mean squared length of about 1, so their covariance products fit one limb.
inline constexpr io::FixedPoint covariance_format{-28, 1};

}  // namespace labelmesh::pipeline
