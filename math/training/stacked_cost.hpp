#pragma once

#include "math/training/cost.hpp"

namespace labelmesh::math {

/// Independent costs as one, whose weights are theirs end to end. Peers then train all folds of a cross-validation in
/// the rounds of one. It is also its own curvature, which has a block for each part.
class StackedCost final : public Cost, private Curvature {
 public:
  /// Each part has `size` weights. A null part costs nothing.
  StackedCost(std::vector<std::unique_ptr<Cost>> parts, Index size) : parts_(std::move(parts)), size_(size) {}

  double evaluate(const Vector& weights, Vector& gradient) override;
  Curvature& curvature(const Vector& weights) override;

 private:
  Vector solve(const Vector& v, float shift) override;
  float mean() const override;
  float reach() const override;

  std::vector<std::unique_ptr<Cost>> parts_;
  Index size_;
  std::vector<Curvature*> blocks_;
  EvenCurvature flat_{0};
};

}  // namespace labelmesh::math
