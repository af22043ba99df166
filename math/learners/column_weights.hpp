#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// A factor for each column, by how much of its variance the classes explain beyond chance. Columns that explain
/// nothing keep some weight, as they may tell together what none tells alone. The rows keep their total variance.
/// With too few labels to tell, all are 1.
Vector column_weights(const Matrix& rows, std::span<const RowId> classes);

/// The quartile of each value, as its class. Unlike a correlation, that also sees a column which matters at both ends.
std::vector<RowId> quartiles(std::span<const double> values);

}  // namespace labelmesh::math
