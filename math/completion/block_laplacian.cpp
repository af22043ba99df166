#include "math/completion/block_laplacian.hpp"

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {

double BlockLaplacian::add(const Triangle& own, Index rows, float factor) {
  Matrix& block = blocks_.emplace_back(Block{size_, Matrix(rows, rows)}).entries;
  size_ += rows;
  const auto fill = [&](Index first, Index count) -> MatrixD {
    for (Index i = first; i < first + count; ++i) {
      block.row(i).head(i) = Vector::Map(own.data() + triangle_start(i), i);
      block(i, i) = 0;
    }
    for (Index j = first + 1; j < rows; ++j)
      for (Index i = first; i < std::min(j, first + count); ++i) block(i, j) = own[triangle_start(j) + i];
    double squares = 0;
    for (Index i = first; i < first + count; ++i) {
      block.row(i) *= -2 * factor;
      squares += block.row(i).squaredNorm() / 4;
      block(i, i) = float(-block.row(i).cast<double>().sum());
    }
    return MatrixD::Constant(1, 1, squares);
  };
  return parallel_sum(rows, 32, fill).sum();
}

Matrix BlockLaplacian::apply(const Matrix& x) const {
  Matrix y(size_, x.cols());
  for (const auto& [first, block] : blocks_)
    y.middleRows(first, block.rows()) = product(block, Packed::of(x.middleRows(first, block.rows())));
  return y;
}

double BlockLaplacian::entries() const {
  double total = 0;
  for (const Block& block : blocks_) total += double(block.entries.size());
  return total;
}

std::pair<Index, Index> BlockLaplacian::Block::rows_in(const Term& term) const {
  return {std::max<Index>(0, first - term.first_row), std::min(term.rows, first + entries.rows() - term.first_row)};
}

Matrix BlockLaplacian::Block::mix(const Band& band, Index top, Index rows) const {
  Matrix sum = Matrix::Zero(rows, entries.cols());
  for (const Term& term : band.terms) {
    const auto [begin, end] = rows_in(term);
    const Index from = std::max(begin, top);
    if (const Index count = std::min(end, top + rows) - from; count > 0)
      sum.middleRows(from - top, count) += term.coefficient * entries.middleRows(term.first_row + from - first, count);
  }
  return sum;
}

ShareMaker BlockLaplacian::encode(const std::vector<Band>& bands) const {
  ShareMaker maker;
  for (const Block& block : blocks_) {
    const Index column = std::ssize(maker.touched);
    const std::size_t earlier_pieces = maker.pieces.size();
    // About two megabytes, in whole steps of the product kernel.
    const Index height = std::max<Index>(1, 5000 / block.entries.cols()) * 96;
    for (const Band& band : bands) {
      std::vector<std::pair<Index, Index>> spans;
      for (const Term& term : band.terms) spans.push_back(block.rows_in(term));
      std::ranges::sort(spans);
      // Terms that meet in the same rows and columns share their tiles.
      Index covered = 0;
      for (const auto& [begin, end] : spans)
        for (Index top = std::max(begin, covered); top < end; top = covered) {
          covered = std::min(end, top + height);
          maker.pieces.emplace_back([&block, band, column, top, rows = covered - top] {
            return Tile{band.first_row + top, column, block.mix(band, top, rows)};
          });
        }
    }
    if (maker.pieces.size() > earlier_pieces)
      for (Index row = 0; row < block.entries.rows(); ++row) maker.touched.push_back(block.first + row);
  }
  return maker;
}

}  // namespace labelmesh::math
