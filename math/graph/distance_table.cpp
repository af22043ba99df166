#include "math/graph/distance_table.hpp"

namespace labelmesh::math {

DistanceTable::DistanceTable(const MatrixView& points) : centre_(points.colwise().mean()) {
  const Index rank = points.cols();
  Matrix factors(points.rows(), rank + 2);
  factors.leftCols(rank) = -2 * (points.rowwise() - centre_);
  factors.col(rank) = factors.leftCols(rank).rowwise().squaredNorm() / 4;
  factors.col(rank + 1).setOnes();
  factors_ = Packed::of_transposed(factors);
}

Matrix DistanceTable::from(const MatrixView& queries, std::span<const RowId> rows) const {
  const Index rank = centre_.size();
  Matrix centred(std::ssize(rows), rank + 2);
  for (Index i = 0; i < centred.rows(); ++i) centred.row(i).head(rank) = queries.row(rows[i]) - centre_;
  centred.col(rank).setOnes();
  centred.col(rank + 1) = centred.leftCols(rank).rowwise().squaredNorm();
  Matrix found(centred.rows(), factors_.columns());
  multiply(centred, factors_, found);
  return found;
}

}  // namespace labelmesh::math
