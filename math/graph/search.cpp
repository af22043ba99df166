#include "math/graph/search.hpp"

#include <algorithm>

#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

Candidates search_together(const Cells& cells, CellRange range, Index neighbours, float reach) {
  const RowId first = cells.starts[range.first];
  Matrix points(cells.starts[range.end] - first, cells.centres.cols());
  Candidates best = Candidates::Constant(points.rows(), neighbours + 1, no_candidate);

  // Queries are grouped by the cell that they visit, so that each visit is a matrix product.
  std::vector<std::vector<RowId>> visitors(cells.count());
  for (Index cell = range.first; cell < range.end; ++cell) {
    const auto rows = row_range(cells.starts[cell] - first, cells.size(cell));
    points.middleRows(rows.front(), cells.size(cell)) = cells.targets(cell).points();
    cells.targets(cell).offer(points, rows, cells.starts[cell], best);
    const Matrix needed = reach_needed(cells, cell, points, rows, best);
    std::vector<RowId> chosen(rows.size());
    for (Index j = 1; j < needed.cols(); ++j) {
      Index count = 0;
      for (Index i = 0; i < needed.rows(); ++i) {
        chosen[count] = rows[i];
        count += needed(i, j) <= reach;
      }
      auto& list = visitors[cells.near(cell, j)];
      list.insert(list.end(), chosen.begin(), chosen.begin() + count);
    }
  }
  for (Index cell = 0; cell < cells.count(); ++cell)
    if (!visitors[cell].empty()) cells.targets(cell).offer(points, visitors[cell], cells.starts[cell], best);

  Candidates others(points.rows(), neighbours);
  for (Index i = 0; i < points.rows(); ++i)
    for (Index from = 0, to = 0; to < neighbours; ++from)
      if (point_of(best(i, from)) != first + i) others(i, to++) = best(i, from);
  return others;
}

}  // namespace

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

Candidates search_neighbours(const Cells& cells, CellRange range, Index neighbours, float reach) {
  neighbours = std::min<Index>(neighbours, cells.points() - 1);
  const Index first = cells.starts.at(range.first);
  Candidates all(cells.starts.at(range.end) - first, neighbours);
  // The more points visit a cell together, the better; but each thread needs a few parts.
  const auto parts = split_range(cells, range, std::clamp<Index>(all.rows() / (4 * allowed_threads()), 1024, 4096));
  parallel_for(std::ssize(parts), 1, [&](Index i, Index) {
    const Candidates found = search_together(cells, parts[i], neighbours, reach);
    all.middleRows(cells.starts[parts[i].first] - first, found.rows()) = found;
  });
  return all;
}

bool are_plausible(const Candidates& found, const Cells& cells, CellRange range, const Matrix& points,
                   std::span<const RowId> rows) {
  const RowId first = cells.starts[range.first];
  if (found.rows() != cells.starts[range.end] - first || found.cols() == 0) return false;
  bool fit = true;
  for (Index i = 0; i < found.rows(); ++i) {
    const Candidate last = found(i, found.cols() - 1);
    fit &= last < make_candidate(INFINITY, 0);
    for (const Candidate each : found.row(i))
      fit &= (point_of(each) < cells.points()) & (point_of(each) != first + i) & (each <= last);
  }
  for (Index i = 0; fit && i < found.rows(); i += 64) {
    const auto query = points.row(rows[first + i]);
    const double slack = 1e-9 * query.squaredNorm();
    for (const Candidate each : found.row(i)) {
      const float exact = (query - points.row(rows[point_of(each)])).squaredNorm();
      const float offset = (query - cells.centres.row(cells.cell_of(point_of(each)))).squaredNorm();
      fit &= std::abs(exact - distance_of(each)) <= 1e-3 * (exact + offset) + slack;
    }
  }
  return fit;
}

}  // namespace labelmesh::math
