#include "math/graph/search.hpp"

#include <algorithm>

#include "math/parallel.hpp"

namespace labelmesh::math {

Matrix reach_needed(const CellMap& map, Index cell, const MatrixView& points, std::span<const RowId> rows,
                    const Candidates& best) {
  // The border with the cell at c is (|q − c|² − |q − own|²) / 2|c − own| away from q.
  const Matrix centres = map.near_centres(cell);
  const Eigen::RowVectorXf per_gap = 0.5 / (centres.rowwise() - centres.row(0)).rowwise().norm().array().max(1e-20F);
  Matrix needed = Targets(centres, centres.row(0)).distances(points, rows);
  for (Index i = 0; i < needed.rows(); ++i) {
    const float own = needed(i, 0);
    const float per_radius = 1 / std::sqrt(distance_of(best(rows[i], best.cols() - 1)) + 1e-30F);
    needed.row(i) = (needed.row(i).array() - own) * per_gap.array() * per_radius;
  }
  return needed;
}

NeighbourSearch::NeighbourSearch(CellMap map, Index neighbours)
    : map_(std::move(map)), neighbours_(std::min<Index>(neighbours, map_.starts.back() - 1)), targets_(map_.count()) {}

NeighbourSearch::NeighbourSearch(const Cells& cells, Index neighbours) : NeighbourSearch(CellMap(cells), neighbours) {
  load(cells.all(), cells.points);
}

void NeighbourSearch::load(CellRange range, const MatrixView& points) {
  const Index start = map_.starts.at(range.first);
  if (points.rows() != map_.starts.at(range.end) - start || points.cols() != map_.centres.cols())
    throw std::invalid_argument("points do not fit their cells");
  parallel_for(range.end - range.first, 8, [&](Index first, Index count) {
    for (Index cell = range.first + first; cell < range.first + first + count; ++cell)
      targets_[cell] = Targets(points.middleRows(map_.starts[cell] - start, map_.size(cell)), map_.centres.row(cell));
  });
}

Candidates NeighbourSearch::search_together(CellRange range, float reach) const {
  const RowId first = map_.starts[range.first];
  Matrix points(map_.starts[range.end] - first, map_.centres.cols());
  Candidates best = Candidates::Constant(points.rows(), neighbours_ + 1, no_candidate);

  // Queries are grouped by the cell that they visit, so that each visit is a matrix product.
  std::vector<std::vector<RowId>> visitors(map_.count());
  for (Index cell = range.first; cell < range.end; ++cell) {
    const auto rows = row_range(map_.starts[cell] - first, map_.size(cell));
    points.middleRows(rows.front(), map_.size(cell)) = targets_[cell].points();
    targets_[cell].offer(points, rows, map_.starts[cell], best);
    const Matrix needed = reach_needed(map_, cell, points, rows, best);
    std::vector<RowId> chosen(rows.size());
    for (Index j = 1; j < needed.cols(); ++j) {
      Index count = 0;
      for (Index i = 0; i < needed.rows(); ++i) {
        chosen[count] = rows[i];
        count += needed(i, j) <= reach;
      }
      auto& list = visitors[map_.near(cell, j)];
      list.insert(list.end(), chosen.begin(), chosen.begin() + count);
    }
  }
  for (Index cell = 0; cell < map_.count(); ++cell)
    if (!visitors[cell].empty()) targets_[cell].offer(points, visitors[cell], map_.starts[cell], best);

  Candidates others(points.rows(), neighbours_);
  for (Index i = 0; i < points.rows(); ++i)
    for (Index from = 0, to = 0; to < neighbours_; ++from)
      if (point_of(best(i, from)) != first + i) others(i, to++) = best(i, from);
  return others;
}

Candidates NeighbourSearch::search(CellRange range, float reach) const {
  const Index first = map_.starts.at(range.first);
  Candidates all(map_.starts.at(range.end) - first, neighbours_);
  // The more points visit a cell together, the better; but each thread needs a few parts.
  const auto parts = split_range(map_, range, std::clamp<Index>(all.rows() / (4 * allowed_threads()), 1024, 4096));
  parallel_for(std::ssize(parts), 1, [&](Index i, Index) {
    const Candidates found = search_together(parts[i], reach);
    all.middleRows(map_.starts[parts[i].first] - first, found.rows()) = found;
  });
  return all;
}

}  // namespace labelmesh::math
