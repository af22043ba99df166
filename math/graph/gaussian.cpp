#include "math/graph/gaussian.hpp"

#include <algorithm>

namespace labelmesh::math {

double choose_sigma(const Candidates& neighbours) {
  if (neighbours.cols() == 0) return 1;
  std::vector<Candidate> farthest(neighbours.rows());
  for (Index i = 0; i < neighbours.rows(); ++i) farthest[i] = neighbours(i, neighbours.cols() - 1);
  const auto median = farthest.begin() + std::ssize(farthest) / 2;
  std::nth_element(farthest.begin(), median, farthest.end());
  return std::sqrt(std::max<double>(distance_of(*median), 1e-30) / 8);
}

Matrix GaussianRows::rows(std::span<const RowId> nodes) const {
  Matrix weights = distances_.from(graph_.points, nodes);
  const auto rate = float(-0.5 / (graph_.sigma * graph_.sigma));
  for (Index i = 0; i < weights.rows(); ++i) {
    weights.row(i) *= rate;
    decay(weights.middleRows(i, 1));
    weights.row(i).array() *= graph_.scale[nodes[i]] * graph_.scale.transpose().array();
    weights(i, nodes[i]) = 0;
  }
  return weights;
}

}  // namespace labelmesh::math
