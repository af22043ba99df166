#include "math/graph/targets.hpp"

#include <numeric>

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {

Targets::Targets(const MatrixView& points, Eigen::RowVectorXf centre)
    : own_panels_(panels_for(points.rows()), panel_points * words_per_point(points.cols())),
      own_centre_(std::move(centre)),
      panels_(own_panels_),
      count_(points.rows()),
      centre_(own_centre_.data(), own_centre_.size()) {
  pack_panels(points, row_range(0, count_), centre_.data(), own_panels_);
}

Matrix Targets::points() const {
  Matrix points(count_, std::ssize(centre_));
  unpack_panels(panels_, 0, centre_.data(), points);
  return points;
}

template <class Use>
void Targets::in_batches(const MatrixView& points, std::span<const RowId> rows, Use&& use) const {
  // A batch and its distances stay in the first-level cache.
  constexpr Index batch = 24;
  const Index width = (count_ + row_padding - 1) / row_padding * row_padding;
  // Most calls are short, and threads would queue at the allocator.
  thread_local std::vector<CacheLine> room;
  thread_local Words queries;
  room.resize(std::max(room.size(), CacheLine::needed_for(batch * width)));
  queries.resize(batch, words_per_point(points.cols()));
  auto distances = Matrix::Map(reinterpret_cast<float*>(room.data()), batch, width);
  for (Index first = 0; first < std::ssize(rows); first += batch) {
    const Index count = std::min(batch, std::ssize(rows) - first);
    round_points(points, rows.subspan(first), centre_.data(), queries.topRows(count));
    panel_distances(queries.topRows(count), panels_, distances.topLeftCorner(count, count_));
    use(first, rows.subspan(first, count), distances.topLeftCorner(count, count_));
  }
}

Matrix Targets::distances(const MatrixView& points, std::span<const RowId> rows) const {
  Words queries(std::ssize(rows), words_per_point(points.cols()));
  Matrix all(queries.rows(), count_);
  round_points(points, rows, centre_.data(), queries);
  panel_distances(queries, panels_, all);
  return all;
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
