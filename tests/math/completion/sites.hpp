#pragma once

#include "math/completion/descent.hpp"
#include "math/random.hpp"

namespace labelmesh::test {

inline MatrixD squared_distances(const MatrixD& a, const MatrixD& b) {
  MatrixD squares(a.rows(), b.rows());
  for (Index i = 0; i < a.rows(); ++i) squares.row(i) = (b.rowwise() - a.row(i)).rowwise().squaredNorm();
  return squares;
}

/// How far the distances of `found` are from those of `truth`, as a share of them.
inline double distance_error(const Matrix& found, const Matrix& truth) {
  const MatrixD exact = squared_distances(truth.cast<double>(), truth.cast<double>());
  return (squared_distances(found.cast<double>(), found.cast<double>()) - exact).norm() / exact.norm();
}

/// Random rows, cut into sites, with anchors on the first `rank` of their ever fainter columns.
struct MeasuredSites {
  MeasuredSites(std::vector<Index> site_rows, Index columns, Index rank, bool anchors = true)
      : rows(std::move(site_rows)) {
    math::Random random(columns);
    for (const Index count : rows) first.push_back(std::exchange(size, size + count));
    points = math::gaussian(size, columns, random) * Vector::LinSpaced(columns, 0.9F, 0.2F).asDiagonal();
    start = points.leftCols(rank);
    for (std::size_t site = 0; site < rows.size(); ++site) {
      measured.push_back(math::measure(points.middleRows(first[site], rows[site]), Matrix::Identity(columns, rank),
                                       start.middleRows(first[site], rows[site])));
      if (!anchors) measured.back() = {measured.back().own};
    }
  }

  math::Stress stress() const { return {measured, rows}; }

  /// The objective by its definition, pair by pair, for places in the given unit.
  double objective(const MatrixD& places, double unit) const {
    double sum = 0;
    for (std::size_t site = 0; site < rows.size(); ++site) {
      const MatrixD v = places.middleRows(first[site], rows[site]);
      const MatrixD x = points.middleRows(first[site], rows[site]).cast<double>() / unit;
      sum += (squared_distances(v, v) - squared_distances(x, x)).squaredNorm() / 4;
      const MatrixD anchors = measured[site].anchors.cast<double>() / unit;
      if (anchors.rows() == 0) continue;
      const MatrixD among_rows = anchors * MatrixD::Identity(v.cols(), x.cols());
      sum += std::max(1.0, double(v.rows()) / double(anchors.rows())) *
             (squared_distances(v, anchors) - squared_distances(x, among_rows)).squaredNorm() / 2;
    }
    return sum;
  }

  std::vector<Index> rows;
  std::vector<Index> first;
  Index size = 0;
  Matrix points;
  Matrix start;
  std::vector<math::Distances> measured;
};

}  // namespace labelmesh::test
