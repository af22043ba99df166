#include "math/scaling.hpp"

#include <algorithm>

#include "math/kernels/rows.hpp"
#include "math/learners/inverse.hpp"

namespace labelmesh::math {
namespace {

constexpr Index moment_rows = 4;

/// asinh(1.5 z) grows as a logarithm in the tails. For a standard normal z, its deviation is 1.06.
constexpr float tail_gain = 1.5;
constexpr float tail_deviation = 1.06;

struct ColumnMoments {
  Eigen::ArrayXd mean;
  Eigen::ArrayXd deviation;  ///< 0 for a constant column
  Eigen::ArrayXd size;       ///< of a typical cell other than 0; much the same for a rarely lit pixel as for any other
  Eigen::ArrayXd filled;     ///< the number of cells, as a share of the fullest column's

  explicit ColumnMoments(const MatrixD& sums) {
    const Eigen::ArrayXd cells = sums.row(0).array().round().max(1);
    const Eigen::ArrayXd square = sums.row(2).transpose().array() / cells;
    mean = sums.row(1).transpose().array() / cells;
    const Eigen::ArrayXd variance = square - mean.square();
    // Below this, the variance is rounding error of the sums.
    deviation = (variance > 1e-13 * square && variance > 1e-70).select(variance.max(0).sqrt(), 0);
    size = sums.row(2).array() / sums.row(3).array().max(1e-300);
    filled = cells / cells.maxCoeff();
  }
};

/// Whether columns look like readings of one kind, such as pixels or an embedding, whose spreads then carry meaning.
bool share_a_unit(std::vector<double> deviations, std::vector<double> sizes) {
  if (deviations.empty()) return true;
  std::ranges::sort(deviations);
  std::ranges::sort(sizes);
  if (deviations.back() <= 3 * deviations.front()) return true;
  const std::size_t count = sizes.size();
  // Past this ratio, one column outweighs all the others together.
  const double dominant = std::sqrt(count);
  return count >= 16 && sizes.back() <= dominant * sizes[count / 2] && sizes[count / 2] <= 5 * sizes[count / 5] &&
         deviations.back() <= dominant * deviations[count * 3 / 4];
}

}  // namespace

void to_unit_length(MatrixSpan& rows) {
  for (auto row : rows.rowwise()) {
    double length = row.norm();
    // A missing cell, or units whose squares do not fit a float.
    if (!(length > 1e-15 && length < 1e15)) length = row.array().isNaN().select(0, row).cast<double>().norm();
    if (length > 1e-37) row *= static_cast<float>(1 / length);
  }
}

void widen_totals(MatrixD& totals, const VectorD& deviations, const ScalingOptions& options) {
  for (Index j = 0; j < totals.cols(); ++j) {
    const double count = totals(0, j);
    const double sum = totals(1, j);
    // The few cells of a sparse column may all be missing from a sample, and would then seem of infinite size.
    if (totals(3, j) == 0) continue;
    // The members of a category are 0 or 1, and so equal to their squares.
    const bool is_share = !options.indicator.empty() && options.indicator[j];
    totals(2, j) = std::max(totals(2, j), is_share ? sum : sum * sum / count + count * deviations[j] * deviations[j]);
  }
}

MatrixD column_totals(const MatrixView& rows, const ScalingOptions& options) {
  MatrixD totals = MatrixD::Zero(moment_rows, rows.cols());
  Matrix block;
  for (Index first = 0; first < rows.rows(); first += 16) {
    block = rows.middleRows(first, std::min<Index>(16, rows.rows() - first));
    if (MatrixSpan span(block); options.cosine) to_unit_length(span);
    add_moments(block, totals);
  }
  return totals;
}

void Scaling::apply(MatrixSpan rows) const {
  if (unit_length) to_unit_length(rows);
  std::vector<std::vector<Index>> gaps(precision.size() > 0 ? rows.rows() : 0);
  for (Index i = 0; i < std::ssize(gaps); ++i)
    for (Index j = 0; j < rows.cols(); ++j)
      if (std::isnan(rows(i, j))) gaps[i].push_back(j);
  centre_and_scale(rows, centre, factor);
  if (deviation > 0) scaled_asinh(rows, tail_gain / deviation, deviation / tail_deviation);
  // The conditional mean of a normal: Gauss and Seidel's sweeps on the missing cells.
  for (Index i = 0; i < std::ssize(gaps); ++i)
    for (int sweep = 0; sweep < (gaps[i].size() > 1 ? 8 : 1); ++sweep)
      for (const Index j : gaps[i]) rows(i, j) -= precision.row(j).dot(rows.row(i)) / precision(j, j);
}

Matrix precision_of(Matrix covariance) {
  covariance /= covariance.diagonal().maxCoeff() + 1e-30F;
  covariance.diagonal() = 1.3F * covariance.diagonal().array() + 1e-4F;
  return positive_inverse(covariance);
}

Scaling choose_scaling(const MatrixD& totals, const ScalingOptions& options) {
  const ColumnMoments columns(totals);
  const auto is_indicator = [&](Index j) { return !options.indicator.empty() && options.indicator[j]; };
  std::vector<double> deviations;
  std::vector<double> sizes;
  for (Index j = 0; j < totals.cols(); ++j)
    if (columns.deviation[j] > 0 && !is_indicator(j)) {
      deviations.push_back(columns.deviation[j]);
      sizes.push_back(columns.size[j]);
    }

  Scaling scaling{.centre = columns.mean.cast<float>(), .unit_length = options.cosine};
  using Rule = ScalingOptions::Rule;
  scaling.standardised = options.rule == Rule::standard ||
                         (options.rule == Rule::automatic && !options.cosine && !share_a_unit(deviations, sizes));
  const double typical =
      deviations.empty() ? 1 : VectorD::Map(deviations.data(), std::ssize(deviations)).norm() / std::sqrt(sizes.size());
  Eigen::ArrayXd factor(totals.cols());
  for (Index j = 0; j < factor.size(); ++j) {
    // Rows of two categories then lie as far apart as two random rows do in a column of numbers.
    if (is_indicator(j) && !options.cosine)
      factor[j] = 1;
    else if (scaling.standardised)
      factor[j] = columns.deviation[j] > 0 ? 1 / columns.deviation[j] : 0;
    else
      factor[j] = 1 / typical;
  }
  const double length = std::sqrt(((factor * columns.deviation).square() * columns.filled).sum());
  scaling.factor = (factor / (length > 0 ? length : 1)).cast<float>();
  // Measurements in mixed units are often skewed, and a few far cells would settle who is whose neighbour.
  if (scaling.standardised && options.rule == Rule::automatic && length > 0) scaling.deviation = 1 / length;
  return scaling;
}

}  // namespace labelmesh::math
