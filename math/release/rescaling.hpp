#pragma once

#include <optional>

#include "math/release/grid.hpp"

namespace labelmesh::math {

/// A mean that was released, and the values that its members have now.
struct ReleasedCell {
  double mean;
  const Grid* grid;
  std::span<const float> values;
};

/// Every x of a column has become gain × x + offset.
struct Rescaling {
  double gain = 1;
  double offset = 0;

  /// Whether the cell's values, in their old unit, still have its mean, to within the rounding.
  bool explains(const ReleasedCell& cell) const;
};

/// The mean that most of the cells have. In a sparse column, those cells are the same in any unit, and in any column.
double commonest_mean(std::span<const ReleasedCell> cells);

/// Between the released means and their members' means of now; 0 if either is constant.
double correlation(std::span<const ReleasedCell> cells);

/// The rescaling that explains four fifths of the cells, if there is one. It has no more digits than the released means
/// call for, so that it shows nothing finer than they do.
std::optional<Rescaling> find_rescaling(std::span<const ReleasedCell> cells);

}  // namespace labelmesh::math
