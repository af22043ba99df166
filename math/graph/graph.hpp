#pragma once

#include <memory>

#include "math/coding/encodable.hpp"

namespace labelmesh::math {

/// The weights W between the nodes, sparse or dense, as an operator.
class Graph : public Encodable {
 public:
  /// Diag(scale) W Diag(scale).
  virtual std::shared_ptr<Graph> scaled(const Vector& scale) const = 0;

  /// For each node, the lowest node of its component.
  virtual std::vector<RowId> components() const = 0;

  /// The weights themselves, if they are stored.
  virtual const SparseMatrix* stored() const = 0;
};

std::shared_ptr<Graph> sparse_graph(SparseMatrix weights);
std::shared_ptr<Graph> dense_graph(GaussianGraph weights);

}  // namespace labelmesh::math
