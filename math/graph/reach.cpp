#include "math/graph/reach.hpp"

#include <algorithm>

#include "math/graph/search.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// Up to this many cells, the search is exact.
constexpr Index few_cells = 40;

constexpr Index trial_points = 192;

float order_statistic(Matrix values, Index rank) {
  if (rank >= values.size()) return INFINITY;
  std::nth_element(values.data(), values.data() + rank, values.data() + values.size());
  return values.data()[rank];
}

/// The `count` nearest points of each query among those of the cells in `range`.
Candidates nearest_in(const Cells& cells, CellRange range, const MatrixView& queries, Index count) {
  Candidates best = Candidates::Constant(queries.rows(), count, no_candidate);
  const auto rows = row_range(0, queries.rows());
  for (Index cell = range.first; cell < range.end; ++cell)
    cells.targets(cell).offer(queries, rows, cells.starts[cell], best);
  return best;
}

Candidates nearest_of_all(const Cells& cells, const Matrix& queries, Index count) {
  const auto parts = split_range(cells, cells.all(), cells.points() / allowed_threads());
  Candidates best(queries.rows(), count * std::ssize(parts));
  parallel_for(std::ssize(parts), 1, [&](Index i, Index) {
    best.middleCols(i * count, count) = nearest_in(cells, parts[i], queries, count);
  });
  for (auto row : best.rowwise()) std::sort(row.begin(), row.end());
  return best.leftCols(count);
}

}  // namespace

Reach choose_reach(const Cells& cells, Index neighbours, double wanted_recall) {
  const Index size = cells.points();
  neighbours = std::min(neighbours, size - 1);
  if (neighbours == 0) return {};
  std::vector<Index> home(std::min(size, trial_points));
  Matrix queries(std::ssize(home), cells.centres.cols());
  for (Index i = 0; i < queries.rows(); ++i) {
    const RowId point = size * i / queries.rows();
    home[i] = cells.cell_of(point);
    queries.row(i) = cells.point(point);
  }

  // Note the reach at which each near cell, and each true neighbour, comes in.
  const Candidates truth = nearest_of_all(cells, queries, neighbours + 1);
  Matrix for_cells(queries.rows(), cells.near.cols());
  Matrix for_neighbours(queries.rows(), neighbours);
  parallel_for(queries.rows(), 1, [&](Index i, Index) {
    const Index cell = home[i];
    const auto query = queries.middleRows(i, 1);
    for_cells.row(i) =
        reach_needed(cells, cell, query, row_range(0, 1), nearest_in(cells, {cell, cell + 1}, query, neighbours + 1));
    const auto near = cells.near.row(cell);
    for (Index e = 0; e < neighbours; ++e) {
      const Index place = std::find(near.begin(), near.end(), cells.cell_of(point_of(truth(i, e + 1)))) - near.begin();
      for_neighbours(i, e) = place < near.size() ? for_cells(i, place) : INFINITY;
    }
  });

  // Where an exact search costs little, as for few points or few dimensions, it is the better choice.
  const Index budget = queries.rows() * (18 + 2 * cells.doublings());
  float reach = 1;
  if (cells.count() > few_cells && order_statistic(for_cells, budget / 3) < 1) {
    const float enough = order_statistic(for_neighbours, Index(wanted_recall * double(for_neighbours.size())));
    reach = std::clamp(std::min(enough, order_statistic(for_cells, budget)), 0.02F, 1.0F);
  }
  Index compared = 0;
  for (Index i = 0; i < for_cells.rows(); ++i)
    for (Index j = 0; j < for_cells.cols(); ++j)
      compared += for_cells(i, j) <= reach ? cells.size(cells.near(home[i], j)) : 0;
  return {reach, (for_neighbours.array() <= reach).cast<double>().mean(), double(compared) / double(queries.rows())};
}

}  // namespace labelmesh::math
