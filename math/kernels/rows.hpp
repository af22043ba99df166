#pragma once

#include "math/types.hpp"

/// The loops that every cell of a site's data passes through.
namespace labelmesh::math {

void widen(const std::uint8_t* from, float* to, Index count);

/// Each cell becomes (cell - centre) * factor, by its column, and a NaN becomes 0.
void centre_and_scale(MatrixSpan& rows, const Vector& centre, const Vector& factor);

/// Each cell becomes outer * asinh(inner * cell).
void scaled_asinh(MatrixSpan& rows, float inner, float outer);

/// Adds the count, sum, sum of squares and sum of sizes of each column's cells, NaN apart, to the four rows of `sums`.
void add_moments(const MatrixView& rows, Eigen::Ref<MatrixD> sums);

}  // namespace labelmesh::math
