#pragma once

#include <array>

#include "math/types.hpp"

/// The loops that every cell of a site's data passes through on its way into a release.
namespace labelmesh::math {

/// A row's cells, hashed in bands: column j belongs to band j mod 8. A changed cell changes its band, and no other.
using BandHashes = std::array<std::uint32_t, 8>;

BandHashes hash_bands(std::span<const float> row);

/// A checksum for each column of `rows`. It depends on their order.
void hash_columns(const MatrixView& rows, std::uint16_t* hashes);

/// The rows of the sums that `describe_columns` adds to.
enum ColumnSum : Index { cell_count, cell_sum, square_sum, column_sums };

inline constexpr Index described_rows = 8;

/// Adds the cells of `rows`, NaN apart, to `sums`, and writes each column's extremes among them. The number of rows
/// must be a multiple of `described_rows`.
void describe_columns(const MatrixView& rows, MatrixD& sums, Vector& least, Vector& most);

/// The squared distance from `point` to each of the listed rows of `points`.
void squared_distances(const float* point, const Matrix& points, std::span<const RowId> rows, float* out);

/// Each cell is brought within its column's bounds. NaN stays.
void cap_cells(MatrixSpan& rows, const Vector& low, const Vector& high);

/// Stands for a mean that is not released.
inline constexpr std::uint8_t no_code = 255;

/// For each column, the mean of (cell − origin) × per_step over the rows, NaN apart, as a whole number from 0 to 254.
/// It is no_code where fewer than `least_cells` have a value.
void encode_means(const MatrixView& rows, const Vector& origin, const Vector& per_step, int least_cells,
                  std::uint8_t* codes);

/// The inverse: origin + code × step, or NaN.
void decode_means(const std::uint8_t* codes, const VectorD& origin, const VectorD& step, float* means);

}  // namespace labelmesh::math
