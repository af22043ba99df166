#pragma once

#include "math/graph/distance_table.hpp"
#include "math/graph/targets.hpp"

namespace labelmesh::math {

/// The dense graph, never stored: entry (i, j) is scaleᵢ exp(−|vᵢ − vⱼ|² / 2σ²) scaleⱼ, and the diagonal is 0.
struct GaussianGraph {
  Matrix points;
  double sigma = 1;
  Vector scale;
};

/// 2σ² is a quarter of the median squared distance to the farthest listed neighbour.
double choose_sigma(const Candidates& neighbours);

/// Computes rows of a dense graph, to which it keeps a reference.
class GaussianRows {
 public:
  /// So many rows at a time make good use of the cache.
  static constexpr Index batch = 12;

  explicit GaussianRows(const GaussianGraph& graph) : graph_(graph), distances_(graph.points) {}
  Matrix rows(std::span<const RowId> nodes) const;
  Matrix rows(Index first, Index count) const { return rows(row_range(first, count)); }

 private:
  const GaussianGraph& graph_;
  DistanceTable distances_;
};

}  // namespace labelmesh::math
