#pragma once

#include <bit>

#include "math/types.hpp"

/// The parts of neighbour search around the matrix product, on vector instructions.
namespace labelmesh::math {

/// A squared distance above a point's number. Such keys order by distance, and ties by number.
using Candidate = std::uint64_t;

inline Candidate make_candidate(float squared_distance, RowId point) {
  return Candidate{std::bit_cast<std::uint32_t>(squared_distance)} << 32 | point;
}
inline float distance_of(Candidate candidate) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(candidate >> 32));
}
inline RowId point_of(Candidate candidate) { return static_cast<RowId>(candidate); }

/// Stands in a list's free places: it is infinitely far away.
inline constexpr Candidate no_candidate = 0x7f800000'ffffffff;

/// For each query, its nearest points so far, the nearest first.
using Candidates = Eigen::Matrix<Candidate, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The next two read each row of `distances` in whole steps of this many, so its memory must reach that far.
inline constexpr Index row_padding = 64;

/// The column of the least value in each row, to within rounding.
void place_of_least(const MatrixView& distances, RowId* places);

/// Merges row i of `distances`, whose columns are the points from `first_point` on, into row `queries[i]` of `best`.
void keep_nearest(const MatrixView& distances, RowId first_point, std::span<const RowId> queries, Candidates& best);

/// Replaces each x by exp(min(x, 0)), and by 0 where that is negligible.
void decay(MatrixSpan values);

}  // namespace labelmesh::math
