#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// What one row's outputs f cost.
struct Loss {
  enum class Kind {
    squared,        ///< (f − target)² / 2
    cross_entropy,  ///< −log softmax(f) at the target class
    /// The S3VM's. For each output, max(0, 1 − y f)² / 2 with y = ±1, or exp(−s f²) / 2 if the target is -1. One
    /// output stands for class 1 against class 0, and several for each class against the rest.
    margin
  };
  Kind kind = Kind::squared;
  Vector offsets;  ///< margin: the fixed bias of each output

  /// Returns the weighted sum over the rows, and replaces `outputs` by its derivatives.
  double differentiate(Matrix& outputs, std::span<const float> targets, std::span<const float> weights) const;

  /// Row m of the result is a vector r, such that r rᵀ summed over all `part`s, one for each output, is the weighted
  /// second derivative at row m. For a row without a label, where that may be negative, it is its size.
  Matrix curvature_root(const Matrix& outputs, std::span<const float> targets, std::span<const float> weights,
                        Index part) const;
};

/// Replaces each row by its softmax.
void softmax(Matrix& scores);

}  // namespace labelmesh::math
