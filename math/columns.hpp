#pragma once

#include "math/types.hpp"

/// Arithmetic on tall matrices in which each column has a coefficient of its own, on all threads.
namespace labelmesh::math {

/// The dot product of each column of `a` with the same column of `b`.
VectorD column_dots(const Matrix& a, const Matrix& b);

/// a / b, and 0 for a column that has nothing left to do.
inline VectorD ratio(const VectorD& a, const VectorD& b) { return (b.array() > 0).select(a.array() / b.array(), 0); }

/// y = y Diag(keep) + x Diag(add).
void blend_columns(Matrix& y, const VectorD& keep, const Matrix& x, const VectorD& add);

/// y += x Diag(add).
void add_columns(Matrix& y, const Matrix& x, const VectorD& add);

/// The listed rows of `from`.
Matrix gather_rows(const MatrixView& from, std::span<const RowId> rows);

}  // namespace labelmesh::math
