#pragma once

#include <memory>

#include "math/graph/graph.hpp"

namespace labelmesh::math {

/// A preconditioner for I − S, where S is the scaled graph. Products with S settle differences between
/// neighbours quickly and wide, smooth ones slowly. This settles the smooth ones on much smaller graphs of groups of
/// nodes, which the server handles alone, and so cuts the rounds severalfold.
class Multilevel final : public Operator {
 public:
  /// The system is Diag(degree) − α W on the nodes that are not `fixed`, scaled by 1 / √degree on both sides.
  Multilevel(const Graph& graph, const Vector& degree, double alpha, std::span<const std::uint8_t> fixed);
  ~Multilevel() override;

  Matrix apply(const Matrix& residual) const override;

 private:
  class Level;
  SparseMatrix gather_;  ///< from nodes to groups
  SparseMatrix spread_;  ///< its transpose
  std::unique_ptr<Level> coarse_;
};

}  // namespace labelmesh::math
