#pragma once

#include <optional>
#include <vector>

namespace labelmesh::math {

/// What comes of calling a class for each row whose probability of it is at least `threshold`. The probabilities are
/// calibrated, so their sums are the numbers of rows to expect.
struct OperatingPoint {
  double threshold = 0;
  double flagged = 0;  ///< rows
  double found = 0;    ///< those of them that have the class
  double missed = 0;   ///< the other rows that have it

  double recall() const { return found / (found + missed); }
  double precision() const { return found / flagged; }
};

/// The highest threshold with this recall. None if no row can have the class.
std::optional<OperatingPoint> threshold_for_recall(std::vector<double> probabilities, double recall);

/// The lowest threshold with this precision. None if even the likeliest rows fall short.
std::optional<OperatingPoint> threshold_for_precision(std::vector<double> probabilities, double precision);

}  // namespace labelmesh::math
