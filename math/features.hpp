#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// A site's rows as numbers, in the columns that the sites agreed on. They are converted a block at a time, so that
/// a file of bytes never exists as a matrix of floats.
class Features {
 public:
  virtual ~Features() = default;
  virtual Index rows() const = 0;
  virtual Index columns() const = 0;

  /// Fills `out` with the rows from `first` on. A missing cell is NaN. Many threads may call this at once.
  virtual void read(Index first, MatrixSpan out) const = 0;

  /// A hint that this row is to be read soon, for readers that jump about.
  virtual void prefetch(Index) const {}
};

/// The listed rows.
inline Matrix read_rows(const Features& features, std::span<const RowId> rows) {
  Matrix cells(std::ssize(rows), features.columns());
  for (Index i = 0; i < cells.rows(); ++i) features.read(rows[i], cells.middleRows(i, 1));
  return cells;
}

}  // namespace labelmesh::math
