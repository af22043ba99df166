#include "math/learners/labelled_set.hpp"

#include <algorithm>

#include "math/columns.hpp"

namespace labelmesh::math {

LabelledSet LabelledSet::subset(const std::vector<RowId>& chosen) const {
  LabelledSet some{gather_rows(rows, chosen), gather_rows(targets, chosen), Vector(chosen.size())};
  for (const RowId example : chosen) {
    some.weights[std::ssize(some.blocks)] = weights[example];
    some.blurred.push_back(blurred[example]);
    some.blocks.push_back(blocks[example]);
  }
  return some;
}

Vector LabelledSet::precisions() const {
  constexpr float of_a_mean = 0.4F;
  return Vector::NullaryExpr(count(), [&](Index i) { return weights[i] * (blurred[i] ? of_a_mean : 1); });
}

Eigen::RowVectorXf LabelledSet::mean_target() const {
  const Vector each = precisions();
  return (each.asDiagonal() * targets).colwise().sum() / each.sum();
}

Fold split_blocks(std::span<const RowId> blocks, Index fold, Index folds) {
  Fold split;
  for (RowId i = 0; i < blocks.size(); ++i) (blocks[i] % folds == fold ? split.held : split.kept).push_back(i);
  return split;
}

Fold first_blocks(std::span<const RowId> blocks, Index most) {
  std::vector<RowId> sorted(blocks.begin(), blocks.end());
  std::ranges::sort(sorted);
  const RowId last = sorted[std::min(most, std::ssize(sorted)) - 1];
  Fold split;
  for (RowId i = 0; i < blocks.size(); ++i) (blocks[i] <= last ? split.kept : split.held).push_back(i);
  return split;
}

}  // namespace labelmesh::math
