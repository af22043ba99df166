#include "math/learners/column_weights.hpp"

#include <algorithm>

namespace labelmesh::math {

Vector column_weights(const Matrix& rows, std::span<const RowId> classes) {
  // Below this, the weights' own noise costs more than they gain.
  constexpr Index fewest_labels = 60;
  if (rows.rows() < fewest_labels) return Vector::Ones(rows.cols());
  const Matrix centred = rows.rowwise() - rows.colwise().mean();
  Matrix sums = Matrix::Zero(std::ranges::max(classes) + 1, rows.cols());
  Vector counts = Vector::Zero(sums.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    sums.row(classes[i]) += centred.row(i);
    ++counts[classes[i]];
  }
  const auto freedom = float((counts.array() > 0).count() - 1);
  const Eigen::ArrayXf variances = centred.cwiseAbs2().colwise().mean().array() + 1e-12F;
  const Eigen::ArrayXf explained = (counts.cwiseMax(1).cwiseInverse().asDiagonal() * sums.cwiseAbs2()).colwise().sum();

  // For an idle column, explained / variance is χ². Few of so many columns pass Laurent and Massart's bound by chance,
  // so the weights owe little to any one label, which can then still be held out.
  const float rarity = std::log(float(rows.cols())) / 2;
  const float by_chance = freedom + 2 * std::sqrt(freedom * rarity) + 2 * rarity;
  const Eigen::ArrayXf beyond = (explained / variances - by_chance).max(0);
  // However many idle columns there are, together they weigh no more than twenty would.
  const Eigen::ArrayXf squares = beyond + std::sqrt(2 * freedom + 1) * std::min(1.F, 20 / float(rows.cols()));
  return (squares * variances.sum() / (squares * variances).sum()).sqrt();
}

std::vector<RowId> quartiles(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<RowId> classes(values.size());
  std::ranges::transform(values, classes.begin(), [&](double value) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    return RowId(4 * (first - sorted.begin() + (end - first) / 2) / std::ssize(sorted));
  });
  return classes;
}

}  // namespace labelmesh::math
