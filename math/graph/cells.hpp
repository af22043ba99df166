#pragma once

#include "math/graph/targets.hpp"

namespace labelmesh::math {

/// Small Voronoi cells, ordered so that near cells follow each other. Points are numbered cell by cell.
struct CellMap {
  std::vector<RowId> starts;  ///< the first point of each cell, then their number
  Matrix centres;
  Eigen::Matrix<RowId, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> near;  ///< the nearest cells of each cell

  Index count() const { return centres.rows(); }
  Index points() const { return starts.back(); }
  Index size(Index cell) const { return starts[cell + 1] - starts[cell]; }
  Index cell_of(RowId point) const;

  /// How often the number of cells has doubled since about 250. Among more cells, more lie next to each one, so the
  /// effort for each point grows with this.
  Index doublings() const;

  /// The centres of the cells near `cell`.
  Matrix near_centres(Index cell) const;
};

/// Consecutive cells: the unit of work for a thread or a worker.
struct CellRange {
  Index first = 0;
  Index end = 0;
};

/// Cuts a range into ranges of about `rows` points.
std::vector<CellRange> split_range(const CellMap& map, CellRange range, Index rows);

/// The cells with their points, each rounded about its cell's centre.
class Cells : public CellMap {
 public:
  /// Sets room aside for the points, which `load` brings.
  explicit Cells(CellMap map);

  /// Takes the listed rows of `points`, in the order of the cells.
  Cells(CellMap map, const Matrix& points, std::span<const RowId> rows);

  CellRange all() const { return {0, count()}; }
  Targets targets(Index cell) const;
  Eigen::RowVectorXf point(RowId point) const;

  /// The points of these cells, for another's `load`.
  WordsView panels(CellRange range) const;

  /// Throws std::invalid_argument if the panels do not fit the range.
  void load(CellRange range, const WordsView& panels);

 private:
  std::vector<Index> first_panel_{0};  ///< of each cell, then their number
  Words panels_;
};

/// Groups the listed rows of `points`, which must all differ, in time near-linear in their number. Afterwards `rows`
/// is in the order of the result's points.
Cells make_cells(const Matrix& points, std::vector<RowId>& rows, std::uint64_t seed);

}  // namespace labelmesh::math
