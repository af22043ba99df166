#pragma once

#include <numeric>

#include "math/graph/graph.hpp"
#include "math/graph/search.hpp"
#include "math/graph/weights.hpp"
#include "math/random.hpp"

namespace labelmesh::math {

/// The neighbour graph of points in their own order, by exact search.
inline SparseMatrix exact_graph(const Matrix& points, Index neighbours) {
  return neighbour_weights(nearest_rows(points, points, neighbours + 1).rightCols(neighbours));
}

inline Eigen::MatrixXd written_out(const Encodable& source) {
  return source.apply(Matrix::Identity(source.size(), source.size())).cast<double>();
}

inline std::shared_ptr<Graph> random_graph(Index nodes, bool dense, Random& random) {
  const Matrix points = gaussian(nodes, 3, random);
  return dense ? dense_graph({points, 0.7, Vector::Ones(nodes)})
               : sparse_graph(exact_graph(points, std::min<Index>(6, nodes - 1)));
}

}  // namespace labelmesh::math
