#pragma once

#include <atomic>
#include <optional>
#include <variant>

#include "math/coding/layout.hpp"
#include "math/graph/gaussian.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

/// Sparse rows of a share. Their columns count through the rows of the iterate that the share touches.
struct SparseRows {
  Index first_row = 0;
  SparseMatrix entries;
};

/// A dense part of a share. Tiles that overlap add up.
struct Tile {
  Index first_row = 0;
  Index first_column = 0;
  Matrix entries;
};

/// A share of the dense graph, for its holder to build from the coordinates.
struct Recipe {
  GaussianGraph graph;
  std::vector<Band> bands;
};

/// A share travels as pieces of a few megabytes.
using Piece = std::variant<SparseRows, Tile, Recipe>;

/// What a client holds of an operator.
class Share {
 public:
  Share(Index rows, Index columns) : rows_(rows), columns_(columns) {}

  /// Throws std::invalid_argument if the piece does not fit.
  void add(Piece piece);

  /// The share times x, on all threads; nothing if `cancelled` is set before it is done.
  std::optional<Matrix> multiply(Compact x, const std::atomic<bool>& cancelled) const;

 private:
  void take(SparseRows rows);
  void take(Tile tile);
  void take(const Recipe& recipe);
  void add_tile_products(const Matrix& x, Matrix& y, const std::atomic<bool>& cancelled) const;

  Index rows_;
  Index columns_;
  std::vector<SparseRows> sparse_;
  std::vector<Tile> tiles_;
};

}  // namespace labelmesh::math
