#pragma once

#include "math/release/column_statistics.hpp"

namespace labelmesh::math {

/// Statistics of fewer subjects would tell of single ones, so they are coarser and are not used again.
inline constexpr Index least_subjects_for_statistics = 30;

/// How the means of one column are capped and rounded. A mean is kept as a code of one byte: origin + code × step.
struct Grid {
  double low = 0;  ///< the caps, which stay at the site
  double high = 0;
  double origin = 0;
  double step = 0;            ///< 0 for a constant column
  double deviation = 0;       ///< of the subjects, as far as the step shows it
  std::int64_t subjects = 0;  ///< that it was made from; with none, nothing is released

  double value(int code) const { return origin + code * step; }
  std::uint8_t code(double value) const;

  /// For the column in another unit, in which x has become gain × x + offset.
  Grid rescaled(double gain, double offset) const;
};

/// The grid for a batch of new subjects, from their `statistics` and the column's `latest` grid.
///
/// The step is an eighth of the deviation, rounded up to a round number: the means show the step, and an exact
/// deviation would give away the value of a column's only unusual subject. It is also at least 1/254 of the range.
/// The latest grid stays in use, unless `least` subjects of a large batch lie beyond one of its caps.
Grid choose_grid(const ColumnStatistics& statistics, const Grid& latest, Index least);

/// For the share of a group that is in a category.
Grid share_grid(Index subjects);

/// One that can hold the means of both.
Grid joint_grid(const Grid& a, const Grid& b);

/// A mean of fewer values is released as missing, and fewer targets of regression show no spread to size their bins by.
inline constexpr Index least_values = 3;

/// The width of the bins in which a site releases these targets of regression: a power of two, so that the bins of any
/// two releases are nested, and together show no more than the finer. It is 0 for targets that agree.
double target_bin_width(std::span<const double> targets);

}  // namespace labelmesh::math
