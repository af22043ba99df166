#pragma once

#include "math/types.hpp"

/// Squared distances in 16-bit arithmetic, which takes half the bytes and instructions of single precision.
///
/// A point is held as its offset from a centre, rounded to a step of its own: the power of two at which the offset is
/// just under 2¹⁵ steps long. So no dot product overflows 32 bits. Distances between the rounded points are as exact as
/// single precision allows, and rounding changes a distance by about 10⁻⁵ of the offsets' lengths.
namespace labelmesh::math {

/// A rounded point's words hold two coordinates each, then the bits of its step and of its squared length.
using Words = Eigen::Matrix<std::int32_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using WordsView = Eigen::Ref<const Words>;
using WordsSpan = Eigen::Ref<Words>;

constexpr Index words_per_point(Index rank) { return (rank + 1) / 2 + 2; }

/// A panel is a row of words: the first word of so many points, then their second, and so on. It is the same on every
/// processor, so it travels as it is.
inline constexpr Index panel_points = 16;

constexpr Index panels_for(Index points) { return (points + panel_points - 1) / panel_points; }

/// Row i of `out` becomes row `rows[i]` of `points`, rounded. Further `rows` are fetched into the cache.
void round_points(const MatrixView& points, std::span<const RowId> rows, const float* centre, WordsSpan out);

/// The same into panels. Their free places are filled with zeros.
void pack_panels(const MatrixView& points, std::span<const RowId> rows, const float* centre, WordsSpan panels);

/// The points of the panels from `first` on, one for each row of `points`.
void unpack_panels(const WordsView& panels, Index first, const float* centre, MatrixSpan points);

/// Entry (i, j) of `out` becomes the squared distance from row i of `queries` to point j of the panels. Both must have
/// been rounded about the same centre.
void panel_distances(const WordsView& queries, const WordsView& panels, MatrixSpan out);

}  // namespace labelmesh::math
