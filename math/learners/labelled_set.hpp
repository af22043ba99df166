#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// What a supervised learner learns from: a site's own labelled rows, and for other sites' labels their groups' means.
struct LabelledSet {
  Matrix rows;
  Matrix targets;                     ///< 1 in the column of the class; for regression, the value in the only column
  Vector weights;                     ///< the rows of one subject share a weight of 1
  std::vector<std::uint8_t> blurred;  ///< whether a mean stands in for the row
  std::vector<RowId> blocks;          ///< examples with one number are held out together; the numbers are in no order

  Index count() const { return rows.rows(); }
  bool is_regression() const { return targets.cols() == 1; }
  LabelledSet subset(const std::vector<RowId>& chosen) const;

  /// The weights, lowered where a mean stands in, as it says less of the label than the row would.
  Vector precisions() const;
  Eigen::RowVectorXf mean_target() const;
};

/// One split of cross-validation.
struct Fold {
  std::vector<RowId> kept;
  std::vector<RowId> held;
};

/// Holds out the blocks whose number leaves the remainder `fold` when divided by `folds`.
Fold split_blocks(std::span<const RowId> blocks, Index fold, Index folds);

/// Keeps the blocks with the lowest numbers, up to about `most` examples.
Fold first_blocks(std::span<const RowId> blocks, Index most);

/// A model, and what it predicts for each example when that example's block is held out.
template <class Model>
struct Fitted {
  Model model;
  Matrix held_out;
};

}  // namespace labelmesh::math
