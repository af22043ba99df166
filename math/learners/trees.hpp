#pragma once

#include "math/learners/labelled_set.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

/// Extremely randomised trees (Geurts, Ernst and Wehenkel). Each is grown without a fifth of the blocks, so the
/// held-out predictions cost no further fit.
struct Trees {
  static constexpr auto name = "trees";
  static constexpr Index most_examples = 4000;
  static constexpr float sharpness = 1.3F;  ///< a mean over random trees hedges

  /// A row goes from node i to next[i], or to the node after that if its cell in columns[i] is above cuts[i].
  /// A leaf leads to itself, with an infinite cut.
  std::vector<RowId> roots;
  std::vector<RowId> columns;
  std::vector<float> cuts;
  std::vector<RowId> next;
  SparseMatrix leaves;  ///< a row for each node: the mean target of a leaf
  std::int64_t outputs = 0;

  static Fitted<Trees> fit(const LabelledSet& examples);

  Matrix predict(const MatrixView& rows) const;
  bool fits(Index inputs, Index wanted_outputs) const;

  /// Adds one tree's predictions to `sums`.
  void add_tree(RowId root, const MatrixView& rows, MatrixSpan sums) const;

  static void fields(auto& self, auto&& field) {
    field("roots", self.roots);
    field("columns", self.columns);
    field("cuts", self.cuts);
    field("next", self.next);
    field("leaves", self.leaves);
    field("outputs", self.outputs);
  }
};

}  // namespace labelmesh::math
