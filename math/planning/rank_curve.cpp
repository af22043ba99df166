#include "math/planning/rank_curve.hpp"

#include <set>

#include "math/graph/distance_table.hpp"
#include "math/graph/targets.hpp"

namespace labelmesh::math {

std::vector<RankPoint> rank_curve(const MatrixView& rows, const Matrix& axes, Index neighbours) {
  const Index queries = std::min<Index>(rows.rows(), 300);
  if (queries < 2) return {};
  const auto shape = [&](const MatrixView& points) -> Matrix {
    const Matrix distances = DistanceTable(points).from(points, row_range(0, queries));
    return distances / std::max(distances.mean(), 1e-30F);
  };
  const Matrix exact = shape(rows);
  const Candidates truth = nearest_rows(rows.topRows(queries), rows, neighbours + 1);
  const Matrix coordinates = product(rows, Packed::of(axes));

  std::set<Index> ranks{axes.cols(), std::min(usual_rank, axes.cols())};
  for (Index rank = 1; rank < axes.cols(); rank += std::max<Index>(1, rank / 3)) ranks.insert(rank);
  std::vector<RankPoint> curve;
  for (const Index rank : ranks) {
    const auto points = coordinates.leftCols(rank);
    const Matrix completed = shape(points);
    const Candidates found = nearest_rows(points.topRows(queries), points, neighbours + 1);
    // Each row finds itself, which does not count.
    Index kept = -queries;
    for (Index i = 0; i < queries; ++i)
      for (const Candidate each : found.row(i))
        kept += exact(i, point_of(each)) <= exact(i, point_of(truth(i, truth.cols() - 1))) + 1e-5F;
    curve.push_back({rank, double(rank) / double(rows.cols() + 2),
                     1 - (exact - completed).norm() / std::max(completed.norm(), 1e-30F),
                     double(kept) / double(queries * (found.cols() - 1))});
  }
  return curve;
}

Index choose_rank(Index columns, const VectorD& variances) {
  // Few columns are all kept: even a faint axis can part two classes, and dropping it would save next to nothing.
  if (columns <= usual_rank) return columns;
  const Index carrying = (variances.array() > 1e-7 * variances[0]).count();
  return std::clamp<Index>(carrying, 1, usual_rank);
}

}  // namespace labelmesh::math
