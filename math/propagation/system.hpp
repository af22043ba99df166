#pragma once

#include <optional>

#include "math/given.hpp"
#include "math/graph/graph.hpp"

namespace labelmesh::math {

/// Every propagation method solves (H − α W) X = B on the nodes that it leaves free, with H = Diag(degree).
/// A method is a function that says which nodes, α and B, and how the scores follow from X.
struct Method {
  std::vector<std::uint8_t> fixed;  ///< X is 0 there
  double alpha = 1;
  Matrix sources;  ///< B
  std::function<Matrix(Matrix)> scores;
};

/// What the methods know of the graph and its labels. Keeps references to both.
struct LabelledGraph {
  LabelledGraph(const Graph& weights, const Given& labels);

  const Graph& graph;
  const Given& given;
  Vector degree;
  std::vector<std::int32_t> component;  ///< of each node, counting those with a label; -1 in the others
  Matrix component_means;               ///< of the given values

  std::vector<std::uint8_t> reached() const;

  /// The given values less their component's mean, in their nodes' rows, and zeros elsewhere.
  Matrix centred_values() const;
};

/// Each free node is the weighted mean of its neighbours, and given nodes keep their values.
Method harmonic(const LabelledGraph& labelled);

/// F = (I − α H^−½ W H^−½)⁻¹ Y.
Method spreading(const LabelledGraph& labelled, double alpha);

/// (H − W) F = Y − mean(Y) at the given nodes, with Σ degree F = 0.
Method poisson(const LabelledGraph& labelled);

/// A method's equations as (I − S) U = R, with U = H^½ X and S = α H^−½ W H^−½ on the free nodes. S is symmetric, and
/// its rows are alike in size, which suits a code.
class System {
 public:
  System(const LabelledGraph& labelled, Method method);

  /// S, to be encoded.
  const std::shared_ptr<Graph>& graph() const { return graph_; }
  const Matrix& right_side() const { return method_.sources; }
  const Vector& degree() const { return labelled_.degree; }

  /// The U of another system on this graph as a start for this one; empty if it has other columns.
  Matrix start_from(Matrix u) const;

  std::unique_ptr<Operator> preconditioner() const;

  /// R − (I − S) U for some columns of U and R, computed here.
  Matrix residual(const Matrix& u, const Matrix& right_side) const;

  /// Whether `residual` keeps its digits where U is smooth. That of a dense graph is no better than a product.
  bool has_exact_residual() const { return labelled_.graph.stored() != nullptr; }

  /// How much each column of U varies among the nodes: the yardstick for its error. With few labels the scores are
  /// nearly flat, so their size says little.
  VectorD spread(const Matrix& u) const;

  Matrix scores(Matrix u) const;

 private:
  const LabelledGraph& labelled_;
  Method method_;
  Vector scale_;  ///< 1 / √degree, and 0 at the fixed nodes
  std::shared_ptr<Graph> graph_;
  std::vector<RowId> watched_;  ///< a sample of the free nodes
};

}  // namespace labelmesh::math
