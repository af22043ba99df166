#pragma once

#include <variant>

#include "math/types.hpp"

/// bfloat16: the upper half of a float. A solver that rounds its search direction to it halves what is sent to the
/// clients, and their products stay exact.
namespace labelmesh::math {

using NarrowMatrix = Eigen::Matrix<std::uint16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A matrix in the fewest bytes that hold it exactly.
using Compact = std::variant<Matrix, NarrowMatrix>;

void round_to_narrow(Matrix& matrix);

Compact compact(const Matrix& matrix);
Matrix widen(Compact compact);

/// The listed rows, which must be in rising order.
Compact gather_compact(const Compact& from, std::span<const RowId> rows);

}  // namespace labelmesh::math
