#include "math/graph/search.hpp"

#include <algorithm>

#include "math/columns.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr double wanted_recall = 0.98;

/// Up to this many cells, the search is exact.
constexpr Index few_cells = 40;

constexpr Index trial_points = 192;

float order_statistic(Matrix values, Index rank) {
  if (rank >= values.size()) return INFINITY;
  std::nth_element(values.data(), values.data() + rank, values.data() + values.size());
  return values.data()[rank];
}

}  // namespace

NeighbourSearch::NeighbourSearch(const Cells& cells, Index neighbours)
    : cells_(cells), neighbours_(std::min(neighbours, cells.points.rows() - 1)), targets_(cells.count()) {
  parallel_for(cells.count(), 32, [&](Index first, Index count) {
    for (Index cell = first; cell < first + count; ++cell)
      targets_[cell] = Targets(cells.points.middleRows(cells.starts[cell], cells.size(cell)), cells.centres.row(cell));
  });
}

/// For each of the listed rows of `cell` and each near cell, the reach at which that cell is searched.
Matrix NeighbourSearch::reach_needed(Index cell, const MatrixView& points, std::span<const RowId> rows,
                                     const Candidates& best) const {
  // The border with the cell at c is (|q − c|² − |q − own|²) / 2|c − own| away from q.
  const Matrix centres = cells_.near_centres(cell);
  const Eigen::RowVectorXf per_gap = 0.5 / (centres.rowwise() - centres.row(0)).rowwise().norm().array().max(1e-20F);
  Matrix needed = Targets(centres, centres.row(0)).distances(points, rows);
  for (Index i = 0; i < needed.rows(); ++i) {
    const float own = needed(i, 0);
    const float per_radius = 1 / std::sqrt(distance_of(best(rows[i], neighbours_)) + 1e-30F);
    needed.row(i) = (needed.row(i).array() - own) * per_gap.array() * per_radius;
  }
  return needed;
}

Reach NeighbourSearch::choose_reach() const {
  const Index size = cells_.points.rows();
  if (neighbours_ == 0) return {};
  const auto cell_of = [&](RowId point) {
    return std::ranges::upper_bound(cells_.starts, point) - cells_.starts.begin() - 1;
  };
  std::vector<RowId> chosen(std::min(size, trial_points));
  for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = size * i / std::ssize(chosen);
  const Matrix queries = gather_rows(cells_.points, chosen);

  // Search exactly, and note the reach at which each near cell, and each true neighbour, comes in.
  Candidates best = Candidates::Constant(queries.rows(), neighbours_ + 1, no_candidate);
  Matrix for_cells(queries.rows(), cells_.near.cols());
  Matrix for_neighbours(queries.rows(), neighbours_);
  parallel_for(queries.rows(), trial_points / 2, [&](Index first, Index count) {
    const auto rows = row_range(first, count);
    for (const RowId& i : rows) {
      const Index cell = cell_of(chosen[i]);
      targets_[cell].offer(queries, {&i, 1}, cells_.starts[cell], best);
      for_cells.row(i) = reach_needed(cell, queries, {&i, 1}, best);
      best.row(i).setConstant(no_candidate);
    }
    for (Index cell = 0; cell < cells_.count(); ++cell) targets_[cell].offer(queries, rows, cells_.starts[cell], best);
    for (const RowId i : rows)
      for (Index e = 0; e < neighbours_; ++e) {
        const auto near = cells_.near.row(cell_of(chosen[i]));
        const Index place = std::find(near.begin(), near.end(), cell_of(point_of(best(i, e + 1)))) - near.begin();
        for_neighbours(i, e) = place < near.size() ? for_cells(i, place) : INFINITY;
      }
  });

  // Where an exact search costs little, as for few points or few dimensions, it is the better choice.
  const Index budget = queries.rows() * (18 + 2 * cells_.doublings());
  float reach = 1;
  if (cells_.count() > few_cells && order_statistic(for_cells, budget / 3) < 1) {
    const float enough = order_statistic(for_neighbours, Index(wanted_recall * double(for_neighbours.size())));
    reach = std::clamp(std::min(enough, order_statistic(for_cells, budget)), 0.02F, 1.0F);
  }
  Index compared = 0;
  for (Index i = 0; i < for_cells.rows(); ++i)
    for (Index j = 0; j < for_cells.cols(); ++j)
      compared += for_cells(i, j) <= reach ? cells_.size(cells_.near(cell_of(chosen[i]), j)) : 0;
  return {reach, (for_neighbours.array() <= reach).cast<double>().mean(), double(compared) / double(queries.rows())};
}

std::vector<SearchTile> split_tile(const Cells& cells, SearchTile tile, Index rows) {
  std::vector<SearchTile> parts;
  for (Index first = tile.first_cell, end = first + 1; end <= tile.end_cell; ++end)
    if (cells.starts[end] - cells.starts[first] >= rows || end == tile.end_cell)
      parts.push_back({std::exchange(first, end), end});
  return parts;
}

Candidates NeighbourSearch::search_together(SearchTile tile, float reach) const {
  const RowId first = cells_.starts[tile.first_cell];
  const auto points = cells_.points.middleRows(first, cells_.starts[tile.end_cell] - first);
  Candidates best = Candidates::Constant(points.rows(), neighbours_ + 1, no_candidate);

  // Queries are grouped by the cell that they visit, so that each visit is a matrix product.
  std::vector<std::vector<RowId>> visitors(cells_.count());
  for (Index cell = tile.first_cell; cell < tile.end_cell; ++cell) {
    const auto rows = row_range(cells_.starts[cell] - first, cells_.size(cell));
    targets_[cell].offer(points, rows, cells_.starts[cell], best);
    const Matrix needed = reach_needed(cell, points, rows, best);
    std::vector<RowId> chosen(rows.size());
    for (Index j = 1; j < needed.cols(); ++j) {
      Index count = 0;
      for (Index i = 0; i < needed.rows(); ++i) {
        chosen[count] = rows[i];
        count += needed(i, j) <= reach;
      }
      auto& list = visitors[cells_.near(cell, j)];
      list.insert(list.end(), chosen.begin(), chosen.begin() + count);
    }
  }
  for (Index cell = 0; cell < cells_.count(); ++cell)
    if (!visitors[cell].empty()) targets_[cell].offer(points, visitors[cell], cells_.starts[cell], best);

  Candidates others(points.rows(), neighbours_);
  for (Index i = 0; i < points.rows(); ++i)
    for (Index from = 0, to = 0; to < neighbours_; ++from)
      if (point_of(best(i, from)) != first + i) others(i, to++) = best(i, from);
  return others;
}

Candidates NeighbourSearch::search(SearchTile tile, float reach) const {
  const Index first = cells_.starts.at(tile.first_cell);
  Candidates all(cells_.starts.at(tile.end_cell) - first, neighbours_);
  const auto parts = split_tile(cells_, tile, std::clamp<Index>(all.rows() / 8, 1024, 4096));
  parallel_for(std::ssize(parts), 1, [&](Index i, Index) {
    const Candidates found = search_together(parts[i], reach);
    all.middleRows(cells_.starts[parts[i].first_cell] - first, found.rows()) = found;
  });
  return all;
}

}  // namespace labelmesh::math
