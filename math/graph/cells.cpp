#include "math/graph/cells.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "math/columns.hpp"
#include "math/huge_pages.hpp"
#include "math/kernels/product.hpp"
#include "math/parallel.hpp"
#include "math/random.hpp"

namespace labelmesh::math {
namespace {

constexpr Index cell_size = 160;
constexpr Index branches = 16;

/// Orders `rows` by their groups, stably, and returns where each group that is not empty starts, then their number.
std::vector<RowId> sort_by_group(std::span<RowId> rows, std::span<const RowId> group, Index groups) {
  std::vector<RowId> starts(groups + 1);
  for (const RowId each : group) ++starts[each + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::vector<RowId> unsorted(rows.begin(), rows.end());
  std::vector<RowId> next = starts;
  for (std::size_t i = 0; i < rows.size(); ++i) rows[next[group[i]]++] = unsorted[i];
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

Matrix group_means(const Matrix& points, std::span<const RowId> rows, std::span<const RowId> starts) {
  SparseMatrix averaging{{starts.begin(), starts.end()}, std::vector<Entry>(rows.size())};
  for (Index group = 0; group < averaging.rows(); ++group)
    for (RowId i = starts[group]; i < starts[group + 1]; ++i)
      averaging.entries[i] = {rows[i], 1.0F / float(starts[group + 1] - starts[group])};
  return product(averaging, points);
}

/// Reorders the centres into a short tour: from the outermost one, always on to the nearest.
void tour(Matrix& centres) {
  Index next = 0;
  (centres.rowwise() - centres.colwise().mean()).rowwise().squaredNorm().maxCoeff(&next);
  for (Index i = 0; i + 1 < centres.rows(); ++i) {
    centres.row(i).swap(centres.row(i + next));
    (centres.bottomRows(centres.rows() - i - 1).rowwise() - centres.row(i)).rowwise().squaredNorm().minCoeff(&next);
  }
}

/// A few steps of k-means on a sample.
Matrix find_centres(const Matrix& points, std::span<const RowId> rows, Index count, Random& random) {
  std::vector<RowId> some = sample(std::ssize(rows), 48 * count, random);
  for (RowId& row : some) row = rows[row];
  std::vector<RowId> first = sample(std::ssize(some), count, random);
  for (RowId& row : first) row = some[row];
  Matrix centres = gather_rows(points, first);
  for (int step = 0; step < 3; ++step)
    centres = group_means(points, some, sort_by_group(some, Targets(centres).nearest(points, some), centres.rows()));
  tour(centres);
  return centres;
}

/// Splits `rows` by k-means until the parts are small, and returns their sizes.
std::vector<RowId> split_into_cells(const Matrix& points, std::span<RowId> rows, std::uint64_t seed) {
  const Index size = std::ssize(rows);
  const Index wanted = (size + cell_size / 2) / cell_size;
  if (wanted < 2) return {RowId(size)};
  Random random(seed);
  const Index count = wanted <= branches ? wanted : std::min<Index>(branches, std::sqrt(wanted));
  const Targets centres(find_centres(points, rows, count, random));
  std::vector<RowId> group(size);
  parallel_for(size, 8192, [&](Index first, Index some) {
    std::ranges::copy(centres.nearest(points, rows.subspan(first, some)), group.begin() + first);
  });
  auto starts = sort_by_group(rows, group, count);
  // Rounding can make all points look alike.
  if (starts.size() == 2) starts.insert(starts.begin() + 1, size / 2);

  std::vector<std::vector<RowId>> parts(starts.size() - 1);
  parallel_for(std::ssize(parts), size > 8192 ? 1 : branches, [&](Index first, Index some) {
    for (Index i = first; i < first + some; ++i)
      parts[i] = split_into_cells(points, rows.subspan(starts[i], starts[i + 1] - starts[i]), seed * 31 + i + 1);
  });
  std::vector<RowId> sizes;
  for (const auto& part : parts) sizes.insert(sizes.end(), part.begin(), part.end());
  return sizes;
}

void link_near_cells(CellMap& cells, Index count) {
  cells.near = nearest_rows(cells.centres, cells.centres, count).unaryExpr(&point_of);
  // Rounding aside, a cell's own centre is first already.
  for (Index cell = 0; cell < cells.count(); ++cell) {
    auto near = cells.near.row(cell);
    *std::find(near.begin(), near.end() - 1, cell) = near[0];
    near[0] = cell;
  }
}

/// One step of k-means in which a point only looks at the cells near its own. It mends the borders of the splits.
void move_to_nearest_centres(const Matrix& points, std::vector<RowId>& rows, CellMap& cells) {
  cells.centres = group_means(points, rows, cells.starts);
  link_near_cells(cells, 64);
  std::vector<RowId> cell_of(rows.size());
  parallel_for(cells.count(), 16, [&](Index first, Index some) {
    for (Index cell = first; cell < first + some; ++cell) {
      const auto members = std::span(rows).subspan(cells.starts[cell], cells.size(cell));
      RowId at = cells.starts[cell];
      for (const RowId place : Targets(cells.near_centres(cell), cells.centres.row(cell)).nearest(points, members))
        cell_of[at++] = cells.near(cell, place);
    }
  });
  cells.starts = sort_by_group(rows, cell_of, cells.count());
  std::vector<std::uint8_t> used(cells.count());
  for (const RowId cell : cell_of) used[cell] = 1;
  std::vector<RowId> kept = row_range(0, cells.count());
  std::erase_if(kept, [&](RowId cell) { return !used[cell]; });
  cells.centres = gather_rows(cells.centres, kept);
}

}  // namespace

Index CellMap::cell_of(RowId point) const { return std::ranges::upper_bound(starts, point) - starts.begin() - 1; }

Index CellMap::doublings() const { return Index(std::bit_width(starts.size() / 512)); }

Matrix CellMap::near_centres(Index cell) const {
  return gather_rows(centres, {&near(cell, 0), std::size_t(near.cols())});
}

std::vector<CellRange> split_range(const CellMap& map, CellRange range, Index rows) {
  std::vector<CellRange> parts;
  for (Index first = range.first, end = first + 1; end <= range.end; ++end)
    if (map.starts[end] - map.starts[first] >= rows || end == range.end)
      parts.push_back({std::exchange(first, end), end});
  return parts;
}

Cells::Cells(CellMap map) : CellMap(std::move(map)) {
  for (Index cell = 0; cell < count(); ++cell) first_panel_.push_back(first_panel_.back() + panels_for(size(cell)));
  panels_.resize(first_panel_.back(), panel_points * words_per_point(centres.cols()));
  prefer_huge_pages(panels_);
}

Cells::Cells(CellMap map, const Matrix& points, std::span<const RowId> rows) : Cells(std::move(map)) {
  parallel_for(count(), 16, [&](Index first, Index some) {
    for (Index cell = first; cell < first + some; ++cell)
      pack_panels(points, rows.subspan(starts[cell], size(cell)), &centres(cell, 0),
                  panels_.middleRows(first_panel_[cell], panels_for(size(cell))));
  });
}

Targets Cells::targets(Index cell) const {
  return {panels({cell, cell + 1}), size(cell), {&centres(cell, 0), std::size_t(centres.cols())}};
}

Eigen::RowVectorXf Cells::point(RowId point) const {
  const Index cell = cell_of(point);
  Eigen::RowVectorXf found(centres.cols());
  unpack_panels(panels({cell, cell + 1}), point - starts[cell], &centres(cell, 0), found);
  return found;
}

WordsView Cells::panels(CellRange range) const {
  const Index first = first_panel_.at(range.first);
  return panels_.middleRows(first, first_panel_.at(range.end) - first);
}

void Cells::load(CellRange range, const WordsView& panels) {
  const Index first = first_panel_.at(range.first);
  if (panels.rows() != first_panel_.at(range.end) - first || panels.cols() != panels_.cols())
    throw std::invalid_argument("points do not fit their cells");
  panels_.middleRows(first, panels.rows()) = panels;
}

Cells make_cells(const Matrix& points, std::vector<RowId>& rows, std::uint64_t seed) {
  CellMap cells;
  cells.starts = {0};
  for (const RowId size : split_into_cells(points, rows, seed)) cells.starts.push_back(cells.starts.back() + size);
  for (Index step = 0; step <= cells.doublings() / 2; ++step) move_to_nearest_centres(points, rows, cells);
  link_near_cells(cells, 128 + 32 * cells.doublings());
  // A row's place must not tell which site it came from.
  Random random(seed);
  for (Index cell = 0; cell < cells.count(); ++cell)
    std::shuffle(rows.begin() + cells.starts[cell], rows.begin() + cells.starts[cell + 1], random);
  return {std::move(cells), points, rows};
}

}  // namespace labelmesh::math
