#include "math/coding/share.hpp"

#include <algorithm>
#include <map>

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

void require_fit(bool fits) {
  if (!fits) throw std::invalid_argument("a piece does not fit its share");
}

bool within(Index first, Index count, Index size) {
  return first >= 0 && count >= 0 && count <= size && first <= size - count;
}

}  // namespace

void Share::add(Piece piece) {
  std::visit([this](auto& held) { take(std::move(held)); }, piece);
}

void Share::take(SparseRows rows) {
  const auto& [starts, entries] = rows.entries;
  require_fit(within(rows.first_row, rows.entries.rows(), rows_) && std::ranges::is_sorted(starts) &&
              starts.back() == entries.size() &&
              std::ranges::all_of(entries, [this](const Entry& entry) { return entry.column < columns_; }));
  sparse_.push_back(std::move(rows));
}

void Share::take(Tile tile) {
  require_fit(within(tile.first_row, tile.entries.rows(), rows_) &&
              within(tile.first_column, tile.entries.cols(), columns_));
  tiles_.push_back(std::move(tile));
}

void Share::take(const Recipe& recipe) {
  require_fit(recipe.graph.points.rows() == columns_ && recipe.graph.scale.size() == columns_);
  const GaussianRows source(recipe.graph);
  for (const Band& band : recipe.bands) {
    require_fit(within(band.first_row, band.rows, rows_));
    for (const Term& term : band.terms)
      require_fit(within(term.first_row, term.rows, columns_) && term.rows <= band.rows);
    Matrix sum(band.rows, columns_);
    parallel_for(band.rows, GaussianRows::batch, [&](Index first, Index count) {
      sum.middleRows(first, count).setZero();
      for (const Term& term : band.terms)
        if (const Index rows = std::min(count, term.rows - first); rows > 0)
          sum.middleRows(first, rows) += term.coefficient * source.rows(term.first_row + first, rows);
    });
    tiles_.push_back({band.first_row, 0, std::move(sum)});
  }
}

std::optional<Matrix> Share::multiply(Compact x, const std::atomic<bool>& cancelled) const {
  const auto shape = std::visit([](const auto& held) { return std::pair(held.rows(), held.cols()); }, x);
  require_fit(shape.first == columns_ && shape.second > 0);
  if (!tiles_.empty()) x = widen(std::move(x));
  auto* narrow = std::get_if<NarrowMatrix>(&x);
  if (narrow) {
    narrow->conservativeResize(columns_ + narrow_padding, Eigen::NoChange);
    narrow->bottomRows(narrow_padding).setZero();
  }

  Matrix y = Matrix::Zero(rows_, shape.second);
  parallel_for(std::ssize(sparse_), 1, [&](Index i, Index) {
    if (cancelled) return;
    const SparseRows& piece = sparse_[i];
    auto rows = y.middleRows(piece.first_row, piece.entries.rows());
    narrow ? multiply_narrow(piece.entries, *narrow, rows)
           : math::multiply(piece.entries, 0, std::get<Matrix>(x), rows);
  });
  if (!tiles_.empty()) add_tile_products(std::get<Matrix>(x), y, cancelled);
  if (cancelled) return std::nullopt;
  return y;
}

void Share::add_tile_products(const Matrix& x, Matrix& y, const std::atomic<bool>& cancelled) const {
  const bool narrow = x.cols() <= 16;
  const Matrix transposed = narrow ? Matrix(x.transpose()) : Matrix();
  std::map<std::pair<Index, Index>, Packed> packed;
  for (const Tile& tile : tiles_)
    if (const std::pair span{tile.first_column, tile.entries.cols()}; !narrow && !packed.contains(span))
      packed[span] = Packed::of(x.middleRows(span.first, span.second));

  parallel_for(rows_, 96, [&](Index first, Index count) {
    for (const Tile& tile : tiles_) {
      const Index top = std::max(first, tile.first_row);
      const Index rows = std::min(first + count, tile.first_row + tile.entries.rows()) - top;
      if (rows <= 0 || cancelled) continue;
      const auto part = tile.entries.middleRows(top - tile.first_row, rows);
      if (narrow)
        add_dot_products(part, transposed.middleCols(tile.first_column, part.cols()), y.middleRows(top, rows));
      else
        math::multiply(part, packed.at({tile.first_column, part.cols()}), y.middleRows(top, rows), Update::add);
    }
  });
}

}  // namespace labelmesh::math
