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

  /// The weighted second derivative at a row is the sum of r rᵀ over vectors r, one for each output. For a row without
  /// a label, where it may be negative, its size is. Row m of the result is the sum of those r, each times its entry
  /// in row m of `mix`.
  Matrix curvature_root(const Matrix& outputs, std::span<const float> targets, std::span<const float> weights,
                        Matrix mix) const;
};

/// Replaces each row by its softmax.
void softmax(Matrix& scores);

}  // namespace labelmesh::math
