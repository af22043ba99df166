#include "math/completion/distances.hpp"

#include <numeric>

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"
#include "math/random.hpp"

namespace labelmesh::math {

Triangle own_distances(const Matrix& rows) {
  const Vector squares = rows.rowwise().squaredNorm();
  Triangle own(triangle_start(rows.rows()));
  parallel_for(rows.rows(), 192, [&](Index first, Index count) {
    Matrix dots(rows.rows() - first, count);
    multiply(rows.bottomRows(dots.rows()), Packed::of_transposed(rows.middleRows(first, count)), dots);
    for (Index i = first + 1; i < rows.rows(); ++i)
      for (Index j = first; j < std::min(i, first + count); ++j)
        own[triangle_start(i) + j] = std::max(squares[i] + squares[j] - 2 * dots(i - first, j - first), 0.0F);
  });
  return own;
}

Triangle squared_triangle(const Matrix& distances, float unit) {
  Triangle own(triangle_start(distances.rows()));
  for (Index i = 1; i < distances.rows(); ++i)
    Vector::Map(&own[triangle_start(i)], i) = (distances.row(i).head(i) / unit).cwiseAbs2();
  return own;
}

Distances measure(Matrix rows, const Matrix& axes, const Matrix& coordinates) {
  const Index rank = axes.cols();
  const float unit = axes.col(0).norm();
  rows *= unit;
  Distances distances{own_distances(rows), Matrix(rows.rows(), rank + 1), unit * Matrix::Identity(rank + 1, rank)};
  distances.to_anchors = rows.rowwise().squaredNorm().replicate(1, rank + 1);
  distances.to_anchors.leftCols(rank).array() += unit * unit - 2 * unit * coordinates.array();
  return distances;
}

Matrix random_places(const Triangle& own, Index rows, Index rank, std::uint64_t seed) {
  const double mean = std::accumulate(own.begin(), own.end(), 0.0) / std::max(1.0, double(own.size()));
  Random random(seed);
  return gaussian(rows, rank, random) * float(std::sqrt(mean / double(2 * rank)));
}

}  // namespace labelmesh::math
