#include "math/graph/point_index.hpp"

#include "math/columns.hpp"
#include "math/graph/repeats.hpp"
#include "math/graph/search.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// How many cells a query from outside visits.
constexpr Index probes = 6;

Cells cells_of_first_copies(const Matrix& points, std::span<const RowId> first_copy, std::vector<RowId>& rows,
                            std::uint64_t seed) {
  for (RowId row = 0; row < points.rows(); ++row)
    if (first_copy[row] == row) rows.push_back(row);
  return make_cells(points, rows, seed);
}

}  // namespace

PointIndex::PointIndex(const Matrix& points, std::uint64_t seed)
    : node_of_row(first_copies(points)), cells(cells_of_first_copies(points, node_of_row, row_of_node, seed)) {
  std::vector<RowId> node_of_first(points.rows());
  for (RowId node = 0; node < row_of_node.size(); ++node) node_of_first[row_of_node[node]] = node;
  for (RowId& node : node_of_row) node = node_of_first[node];
}

Candidates PointIndex::neighbours(Index count, double recall) const {
  return search_neighbours(cells, cells.all(), count, choose_reach(cells, count, recall).value);
}

Candidates search_from(const Cells& from, const Cells& cells, Index count) {
  // The queries of a cell choose among the cells near its centre. The fewer they are, the more ground each covers.
  const Candidates near = nearest_rows(from.centres, cells.centres, 48 + 16 * cells.count() / from.count());
  Candidates all(from.points(), std::min(count, cells.points()));
  const auto parts = split_range(from, from.all(), 4096);
  parallel_for(std::ssize(parts), 1, [&](Index part, Index) {
    const RowId first = from.starts[parts[part].first];
    Matrix points(from.starts[parts[part].end] - first, from.centres.cols());
    Candidates chosen =
        Candidates::Constant(points.rows(), std::min(probes + cells.doublings(), near.cols()), no_candidate);
    std::vector<RowId> choices(near.cols());
    // Each query's nearest cell comes first, as what it finds there spares most of the later insertions.
    std::vector<std::vector<RowId>> visitors(2 * cells.count());
    for (Index cell = parts[part].first; cell < parts[part].end; ++cell) {
      const auto rows = row_range(from.starts[cell] - first, from.size(cell));
      points.middleRows(rows.front(), from.size(cell)) = from.targets(cell).points();
      std::ranges::transform(near.row(cell), choices.begin(), point_of);
      Targets(gather_rows(cells.centres, choices), from.centres.row(cell)).offer(points, rows, 0, chosen);
      for (const RowId row : rows)
        for (Index e = 0; e < chosen.cols() && chosen(row, e) != no_candidate; ++e)
          visitors[choices[point_of(chosen(row, e))] + (e > 0 ? cells.count() : 0)].push_back(row);
    }
    Candidates best = Candidates::Constant(points.rows(), all.cols(), no_candidate);
    for (Index visit = 0; visit < std::ssize(visitors); ++visit)
      if (const Index cell = visit % cells.count(); !visitors[visit].empty())
        cells.targets(cell).offer(points, visitors[visit], cells.starts[cell], best);
    all.middleRows(first, best.rows()) = best;
  });
  return all;
}

}  // namespace labelmesh::math
