#include "math/release/rescaling.hpp"

#include <algorithm>
#include <map>

namespace labelmesh::math {
namespace {

/// The mean of the cell's values, each within the caps, in the old unit.
double capped_mean(const ReleasedCell& cell, const Rescaling& rescaling) {
  double sum = 0;
  double count = 0;
  for (const float value : cell.values)
    if (!std::isnan(value)) {
      sum += std::clamp((value - rescaling.offset) / rescaling.gain, cell.grid->low, cell.grid->high);
      ++count;
    }
  return sum / count;
}

double median_of(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
  return values[values.size() / 2];
}

/// Each cell's released mean, and the plain mean of its values now.
std::vector<std::pair<double, double>> then_and_now(std::span<const ReleasedCell> cells) {
  std::vector<std::pair<double, double>> points;
  const Grid uncapped{.low = -INFINITY, .high = INFINITY};
  for (const ReleasedCell& cell : cells)
    if (const double now = capped_mean({0, &uncapped, cell.values}, {}); !std::isnan(now))
      points.emplace_back(cell.mean, now);
  return points;
}

struct Moments {
  explicit Moments(const std::vector<std::pair<double, double>>& points) {
    for (const auto& [x, y] : points) {
      x_mean += x / double(points.size());
      y_mean += y / double(points.size());
    }
    for (const auto& [x, y] : points) {
      xx += (x - x_mean) * (x - x_mean);
      xy += (x - x_mean) * (y - y_mean);
      yy += (y - y_mean) * (y - y_mean);
    }
  }

  double x_mean = 0, y_mean = 0;
  double xx = 0, xy = 0, yy = 0;
};

/// Theil and Sen's line from the released means to those of now. Caps and edits move too few to matter.
Rescaling robust_line(std::span<const ReleasedCell> cells) {
  auto points = then_and_now(cells);
  std::sort(points.begin(), points.end());
  std::vector<double> gains;
  for (std::size_t i = 0; i < points.size() / 2; ++i) {
    const auto& [x0, y0] = points[i];
    const auto& [x1, y1] = points[points.size() - 1 - i];
    if (x1 > x0) gains.push_back((y1 - y0) / (x1 - x0));
  }
  const double gain = gains.empty() ? 1 : median_of(std::move(gains));
  std::vector<double> offsets;
  offsets.reserve(points.size());
  for (const auto& [x, y] : points) offsets.push_back(y - gain * x);
  return {gain, median_of(std::move(offsets))};
}

/// A step of least squares on the capped means, over the cells that are not far off.
Rescaling refined(std::span<const ReleasedCell> cells, const Rescaling& rough) {
  std::vector<std::pair<double, double>> points;
  for (const ReleasedCell& cell : cells)
    if (const double now = capped_mean(cell, rough); std::abs(now - cell.mean) <= 3 * std::abs(cell.grid->step))
      points.emplace_back(cell.mean, now);
  const auto [x_mean, y_mean, xx, xy, yy] = Moments(points);
  if (!(xy > 0)) return rough;
  return {rough.gain * xy / xx, rough.offset + rough.gain * (y_mean - xy / xx * x_mean)};
}

double with_digits(double number, int digits) {
  if (number == 0 || digits == 0) return 0;
  const double scale = std::pow(10.0, digits - 1 - std::floor(std::log10(std::abs(number))));
  return std::round(number * scale) / scale;
}

/// Counts the cells that a rescaling explains: 0 unless they are four fifths of all, and of those that tell.
struct Judge {
  explicit Judge(std::span<const ReleasedCell> cells)
      : cells(cells),
        common(commonest_mean(cells)),
        telling(std::ranges::count_if(cells, [this](const ReleasedCell& cell) { return cell.mean != common; })) {}

  Index operator()(const Rescaling& rescaling) const {
    std::array<Index, 2> counts{};
    for (const ReleasedCell& cell : cells) counts.at(cell.mean != common) += rescaling.explains(cell);
    const Index all = counts[0] + counts[1];
    return 5 * counts[1] >= 4 * telling && 5 * all >= 4 * std::ssize(cells) ? all : 0;
  }

  std::span<const ReleasedCell> cells;
  double common;
  Index telling;
};

std::optional<Rescaling> simplest_fit(std::span<const ReleasedCell> cells, const Judge& explained) {
  Rescaling best = robust_line(cells);
  if (!std::isnormal(best.gain) || !std::isfinite(best.offset)) return std::nullopt;
  for (int step = 0; step < 6; ++step) best = refined(cells, best);
  const Index most = explained(best);
  // Most changes of unit are a power of ten. One of them also stands for a file that was saved with fewer digits.
  for (const double gain : {1.0, std::pow(10.0, std::round(std::log10(std::abs(best.gain))))})
    if (explained({gain}) >= std::max<Index>(most, 1)) return Rescaling{gain};
  if (most == 0) return std::nullopt;
  for (int digits = 1; digits < 12; ++digits)
    for (int of_offset = 0; of_offset < digits; ++of_offset) {
      const double gain = with_digits(best.gain, digits - of_offset);
      const Rescaling simple{gain, with_digits(best.offset + (best.gain - gain) * explained.common, of_offset)};
      if (explained(simple) >= most) return simple;
    }
  return best;
}

}  // namespace

bool Rescaling::explains(const ReleasedCell& cell) const {
  const double slack = 0.6 * std::abs(cell.grid->step) + 1e-6 * std::abs(cell.mean);
  // Of a constant column, the caps would explain anything.
  const auto is_near = [&](float value) { return !(std::abs((value - offset) / gain - cell.mean) > slack); };
  if (cell.grid->step == 0 && !std::ranges::all_of(cell.values, is_near)) return false;
  return std::abs(capped_mean(cell, *this) - cell.mean) <= slack;
}

double commonest_mean(std::span<const ReleasedCell> cells) {
  std::map<double, Index> counts;
  for (const ReleasedCell& cell : cells) ++counts[cell.mean];
  return counts.empty() ? 0 : std::ranges::max_element(counts, {}, &decltype(counts)::value_type::second)->first;
}

double correlation(std::span<const ReleasedCell> cells) {
  const Moments moments(then_and_now(cells));
  return moments.xx > 0 && moments.yy > 0 ? moments.xy / std::sqrt(moments.xx) / std::sqrt(moments.yy) : 0;
}

std::optional<Rescaling> find_rescaling(std::span<const ReleasedCell> cells) {
  const Judge explained(cells);
  // A line goes through any two points.
  if (cells.empty() || (explained.telling < 3 && cells.front().grid->step != 0)) return std::nullopt;
  const auto found = simplest_fit(cells, explained);
  // Where the caps hold nearly every value that tells, another gain would do as well, and the unit is not known.
  return found && explained({found->gain / 2, found->offset}) < explained(*found) ? found : std::nullopt;
}

}  // namespace labelmesh::math
