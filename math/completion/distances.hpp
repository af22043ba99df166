#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// The entries below the diagonal of a symmetric matrix, row by row.
using Triangle = std::vector<float>;

/// Where a row starts in a Triangle; also the size of one with so many rows.
constexpr Index triangle_start(Index row) { return row * (row - 1) / 2; }

/// What one site has measured for descent. All distances are squared.
struct Distances {
  Triangle own;       ///< between its rows
  Matrix to_anchors;  ///< a column for each anchor, if there are any
  Matrix anchors;     ///< their places, a row each
};

/// The squared distances between rows.
Triangle own_distances(const Matrix& rows);

/// The squares of a matrix of distances, in the given unit.
Triangle squared_triangle(const Matrix& distances, float unit);

/// The distances of `rows`, with one anchor at the origin and one on each of the orthogonal `axes`. `coordinates` are
/// the rows times the axes, and the axes' length is the unit of the result.
Distances measure(Matrix rows, const Matrix& axes, const Matrix& coordinates);

/// Random places that are as widely spread as the site's rows: the start of descent without anchors.
Matrix random_places(const Triangle& own, Index rows, Index rank, std::uint64_t seed);

}  // namespace labelmesh::math
