#pragma once

#include <memory>

#include "math/coding/encodable.hpp"
#include "math/graph/coarsen.hpp"

namespace labelmesh::math {

/// The weights W between the nodes, sparse or dense, as an operator.
class Graph : public Encodable {
 public:
  /// Diag(scale) W Diag(scale).
  virtual std::shared_ptr<Graph> scaled(const Vector& scale) const = 0;

  /// For each node, the lowest node of its component.
  virtual std::vector<RowId> components() const = 0;

  /// A graph of groups of the nodes that are not `left_out`. A product with it costs little beside one with this graph.
  virtual CoarseGraph coarsened(std::span<const std::uint8_t> left_out) const = 0;

  /// The weights themselves, if they are stored.
  virtual const SparseMatrix* stored() const = 0;
};

std::shared_ptr<Graph> sparse_graph(SparseMatrix weights);
std::shared_ptr<Graph> sparse_graph(std::shared_ptr<const SparseMatrix> weights);
std::shared_ptr<Graph> dense_graph(GaussianGraph weights);

}  // namespace labelmesh::math
