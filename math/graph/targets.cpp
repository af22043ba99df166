#include "math/graph/targets.hpp"

#include <numeric>

#include "math/parallel.hpp"

namespace labelmesh::math {

Targets::Targets(const MatrixView& points, const Eigen::RowVectorXf& centre) : centre_(centre) {
  const Index rank = points.cols();
  Matrix factors(points.rows(), rank + 2);
  centre_rows(points, row_range(0, points.rows()), centre.data(), factors);
  factors.leftCols(rank) *= -2;
  factors.col(rank).swap(factors.col(rank + 1));
  factors_ = Packed::of_transposed(factors);
}

Matrix Targets::points() const { return (-0.5F * factors_.transposed().leftCols(centre_.size())).rowwise() + centre_; }

template <class Use>
void Targets::in_batches(const MatrixView& points, std::span<const RowId> rows, Use&& use) const {
  // A batch and its distances stay in the first-level cache.
  constexpr std::size_t batch = 24;
  const Index width = (factors_.columns() + row_padding - 1) / row_padding * row_padding;
  // Most calls are short, and threads would queue at the allocator.
  thread_local std::vector<CacheLine> room;
  room.resize(std::max(room.size(), CacheLine::needed_for(batch * (width + factors_.rows()))));
  auto distances = Matrix::Map(reinterpret_cast<float*>(room.data()), batch, width);
  auto centred = Matrix::Map(distances.data() + distances.size(), batch, factors_.rows());
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    const auto some = rows.subspan(first, std::min(batch, rows.size() - first));
    auto found = distances.topLeftCorner(std::ssize(some), factors_.columns());
    centre_rows(points, rows.subspan(first), centre_.data(), centred.topRows(std::ssize(some)));
    multiply(centred.topRows(std::ssize(some)), factors_, found);
    use(first, some, found);
  }
}

Matrix Targets::distances(const MatrixView& points, std::span<const RowId> rows) const {
  Matrix centred(std::ssize(rows), factors_.rows());
  Matrix found(std::ssize(rows), factors_.columns());
  centre_rows(points, rows, centre_.data(), centred);
  multiply(centred, factors_, found);
  return found;
}

void Targets::offer(const MatrixView& points, std::span<const RowId> rows, RowId first, Candidates& best) const {
  in_batches(points, rows, [&](Index, auto some, const MatrixView& found) { keep_nearest(found, first, some, best); });
}

std::vector<RowId> Targets::nearest(const MatrixView& points, std::span<const RowId> rows) const {
  std::vector<RowId> targets(rows.size());
  in_batches(points, rows, [&](Index first, auto, const MatrixView& found) { place_of_least(found, &targets[first]); });
  return targets;
}

std::vector<RowId> row_range(Index first, Index count) {
  std::vector<RowId> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

Candidates nearest_rows(const MatrixView& queries, const MatrixView& points, Index count) {
  Candidates best = Candidates::Constant(queries.rows(), std::min(count, points.rows()), no_candidate);
  constexpr Index block = 8192;
  for (Index start = 0; start < points.rows(); start += block) {
    const Targets targets(points.middleRows(start, std::min(block, points.rows() - start)));
    parallel_for(queries.rows(), 96,
                 [&](Index first, Index rows) { targets.offer(queries, row_range(first, rows), start, best); });
  }
  return best;
}

}  // namespace labelmesh::math
