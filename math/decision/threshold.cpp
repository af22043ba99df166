#include "math/decision/threshold.hpp"

#include <algorithm>
#include <numeric>

namespace labelmesh::math {
namespace {

/// One for each different probability above 0, the highest first.
std::vector<OperatingPoint> operating_points(std::vector<double>& probabilities) {
  std::ranges::sort(probabilities, std::greater());
  const double all = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  std::vector<OperatingPoint> points;
  OperatingPoint point;
  for (const double probability : probabilities) {
    if (probability <= 0) break;
    if (probability == point.threshold) points.pop_back();
    point = {probability, point.flagged + 1, point.found + probability};
    point.missed = all - point.found;
    points.push_back(point);
  }
  return points;
}

}  // namespace

std::optional<OperatingPoint> threshold_for_recall(std::vector<double> probabilities, double recall) {
  for (const OperatingPoint& point : operating_points(probabilities))
    if (point.recall() >= recall - 1e-12) return point;
  return std::nullopt;
}

std::optional<OperatingPoint> threshold_for_precision(std::vector<double> probabilities, double precision) {
  std::optional<OperatingPoint> lowest;
  for (const OperatingPoint& point : operating_points(probabilities))
    if (point.precision() >= precision) lowest = point;
  return lowest;
}

}  // namespace labelmesh::math
