#include "math/learners/near_copies.hpp"

#include <algorithm>

#include "math/columns.hpp"
#include "math/graph/point_index.hpp"

namespace labelmesh::math {

std::vector<std::pair<RowId, RowId>> near_copies(const Matrix& labelled, const Matrix& open) {
  constexpr Index around = 6;
  constexpr float squared_ratio = 1.F / 9;
  if (labelled.rows() < 2) return {};
  const PointIndex index(labelled, 1);
  const Matrix different = gather_rows(labelled, index.row_of_node);

  // A site that has labelled nearly all its rows has only these to compare with.
  const bool few_open = open.rows() < 3 * around;
  float usual = INFINITY;
  if (!few_open) {
    Candidates to_labels = nearest_rows(open, different, 1);
    const Index middle = open.rows() / 2;
    std::nth_element(to_labels.data(), to_labels.data() + middle, to_labels.data() + open.rows());
    usual = distance_of(to_labels(middle, 0));
  }
  const Matrix& others = few_open ? different : open;
  const Candidates to_others = nearest_rows(different, others, std::min(around, others.rows()));
  // Distances between equal rows come out as rounding errors.
  const float rounding = 1e-6F * (different.rowwise() - different.colwise().mean()).rowwise().squaredNorm().mean();
  const auto reach = [&](RowId node) {
    return squared_ratio * std::min(usual, distance_of(to_others(node, to_others.cols() - 1))) - rounding;
  };

  std::vector<std::pair<RowId, RowId>> pairs;
  for (RowId row = 0; row < labelled.rows(); ++row)
    if (const RowId node = index.node_of_row[row]; row != index.row_of_node[node] && reach(node) > 0)
      pairs.emplace_back(index.row_of_node[node], row);
  const Candidates neighbours = index.neighbours(around, 0.95);
  for (RowId node = 0; node < neighbours.rows(); ++node)
    for (const Candidate near : neighbours.row(node))
      if (near != no_candidate && distance_of(near) < reach(node))
        pairs.emplace_back(index.row_of_node[node], index.row_of_node[point_of(near)]);
  return pairs;
}

}  // namespace labelmesh::math
