#include "math/training/stacked_cost.hpp"

namespace labelmesh::math {

double StackedCost::evaluate(const Vector& weights, Vector& gradient) {
  gradient.setZero(weights.size());
  double total = 0;
  Vector own;
  for (Index part = 0; part < std::ssize(parts_); ++part)
    if (parts_[part]) {
      total += parts_[part]->evaluate(weights.segment(part * size_, size_), own);
      gradient.segment(part * size_, size_) = own;
    }
  return total;
}

Curvature& StackedCost::curvature(const Vector& weights) {
  blocks_.assign(parts_.size(), &flat_);
  for (Index part = 0; part < std::ssize(parts_); ++part)
    if (parts_[part]) blocks_[part] = &parts_[part]->curvature(weights.segment(part * size_, size_));
  return *this;
}

Vector StackedCost::solve(const Vector& v, float shift) {
  Vector result(v.size());
  for (Index part = 0; part < std::ssize(blocks_); ++part)
    result.segment(part * size_, size_) = blocks_[part]->solve(v.segment(part * size_, size_), shift);
  return result;
}

float StackedCost::mean() const {
  float sum = 0;
  for (const Curvature* block : blocks_) sum += block->mean();
  return sum / float(blocks_.size());
}

float StackedCost::reach() const {
  float least = flat_.reach();
  for (const Curvature* block : blocks_) least = std::min(least, block->reach());
  return least;
}

}  // namespace labelmesh::math
