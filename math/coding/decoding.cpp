#include "math/coding/decoding.hpp"

#include "math/coding/code.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {

Decoding::Decoding(const Layout& layout) : layout_(layout), present_(layout.holders), products_(layout.holders) {}

bool Decoding::add(int holder, Matrix product) {
  present_[holder] = true;
  products_[holder] = std::move(product);
  return layout_.decodes(present_);
}

Matrix Decoding::decode() const {
  const Index columns = products_[std::ranges::find(present_, true) - present_.begin()].cols();
  Matrix whole(layout_.size, columns);
  // A holder's stripes are the first few, so a stripe starts at the same row of every share.
  Index share_row = 0;
  for (const Stripe& stripe : layout_.stripes) {
    const auto shares = shares_present(stripe, present_);
    const Matrix weights = decoding_matrix(stripe.generator, shares).value();
    parallel_for(stripe.block_rows, std::max<Index>(1, 4096 / columns), [&](Index first, Index count) {
      for (Index index = 0; index < weights.rows(); ++index) {
        const Term block = layout_.block(stripe, index);
        const Index length = std::min(count, block.rows - first) * columns;
        if (length <= 0) continue;
        auto sum = Vector::Map(&whole(block.first_row + first, 0), length);
        sum.setZero();
        for (Index i = 0; i < weights.cols(); ++i)
          if (weights(index, i) != 0)
            sum += weights(index, i) * Vector::Map(&products_[stripe.holders[shares[i]]](share_row + first, 0), length);
      }
    });
    share_row += stripe.block_rows;
  }
  return whole;
}

}  // namespace labelmesh::math
