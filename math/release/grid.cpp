#include "math/release/grid.hpp"

#include <algorithm>

#include "math/kernels/release.hpp"

namespace labelmesh::math {
namespace {

constexpr double steps_in_deviation = 8;

double next_round_number(double least) {
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double digits : {1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0})
    if (digits * decade >= least) return digits * decade;
  return 10 * decade;
}

double next_power_of_two(double least) { return std::exp2(std::ceil(std::log2(least))); }

/// Sets the origin, after making the step wide enough for the codes to span the caps.
Grid spanning(Grid grid) {
  const double least_step = (grid.high - grid.low) / (no_code - 3);
  if (least_step > grid.step) grid.step = next_round_number(least_step);
  grid.origin = grid.step > 0 ? std::floor(grid.low / grid.step) * grid.step : grid.low;
  return grid;
}

}  // namespace

std::uint8_t Grid::code(double value) const {
  return step == 0 ? 0 : std::uint8_t(std::clamp(std::round((value - origin) / step), 0.0, no_code - 1.0));
}

Grid Grid::rescaled(double gain, double offset) const {
  const double one = gain * low + offset;
  const double other = gain * high + offset;
  return {std::min(one, other), std::max(one, other),       gain * origin + offset,
          gain * step,          std::abs(gain) * deviation, subjects};
}

Grid choose_grid(const ColumnStatistics& statistics, const Grid& latest, Index least) {
  const bool has_caps = latest.subjects >= least_subjects_for_statistics;
  const bool large = statistics.count >= least_subjects_for_statistics;
  const bool widens_low = large && statistics.kth_lowest < latest.low;
  const bool widens_high = large && statistics.kth_highest > latest.high;
  if (has_caps && !widens_low && !widens_high) return latest;
  if (statistics.count < least) return {};

  Grid grid{.low = statistics.low, .high = statistics.high, .subjects = statistics.count};
  if (has_caps && !widens_low) grid.low = latest.low;
  if (has_caps && !widens_high) grid.high = latest.high;
  // Rounding up makes the step too large by a known factor on average.
  if (const double deviation = std::min(statistics.deviation, (grid.high - grid.low) / 2); large && deviation > 0) {
    grid.step = next_round_number(deviation / steps_in_deviation);
    grid.deviation = 0.9 * steps_in_deviation * grid.step;
  } else if (!large && latest.step != 0) {
    grid.step = std::abs(latest.step);
    grid.deviation = latest.deviation;
  } else if (!large && statistics.uncapped_deviation > 0) {
    // Among few subjects the caps leave little spread, or none.
    grid.step = next_power_of_two(statistics.uncapped_deviation / steps_in_deviation);
    grid.deviation = 0.7 * steps_in_deviation * grid.step;
  }
  return spanning(grid);
}

Grid share_grid(Index subjects) { return {.high = 1, .step = 0.5 / steps_in_deviation, .subjects = subjects}; }

Grid joint_grid(const Grid& a, const Grid& b) {
  if (a.subjects == 0 || b.subjects == 0) return a.subjects == 0 ? b : a;
  return spanning({.low = std::min(a.low, b.low),
                   .high = std::max(a.high, b.high),
                   .step = std::max(std::abs(a.step), std::abs(b.step)),
                   .deviation = std::max(a.deviation, b.deviation),
                   .subjects = std::max(a.subjects, b.subjects)});
}

double target_bin_width(std::span<const double> targets) {
  const auto values = Eigen::ArrayXd::Map(targets.data(), std::ssize(targets));
  if (values.size() >= least_values && values.minCoeff() == values.maxCoeff()) return 0;
  const double width = values.size() < least_values ? values.abs().maxCoeff() / 32
                                                    : std::sqrt((values - values.mean()).square().mean()) / 3;
  return width > 0 ? next_power_of_two(width) : 0;
}

}  // namespace labelmesh::math
