#include "math/coding/verifier.hpp"

#include <map>

#include "math/columns.hpp"
#include "math/kernels/product.hpp"

namespace labelmesh::math {

Verifier::Verifier(const Encodable& source, const Layout& layout, Random& secret) {
  // Row i of every share has the same weight, and so has each row of a block that goes into it.
  std::vector<float> weights;
  std::vector<std::pair<Term, Index>> blocks;
  std::map<Index, RowId> block_at;
  for (const Stripe& stripe : layout.stripes) {
    for (Index index = 0; index < stripe.generator.cols(); ++index) {
      blocks.emplace_back(layout.block(stripe, index), std::ssize(weights));
      block_at.emplace(blocks.back().first.first_row, blocks.size() - 1);
    }
    for (Index i = 0; i < stripe.block_rows; ++i)
      weights.push_back(std::uniform_real_distribution<float>(0.5, 1.5)(secret) * (secret() % 2 == 0 ? 1 : -1));
  }

  Matrix probes = Matrix::Zero(layout.size, std::ssize(blocks));
  for (Index index = 0; index < probes.cols(); ++index) {
    const auto& [block, share_row] = blocks[index];
    probes.col(index).segment(block.first_row, block.rows) = Vector::Map(&weights[share_row], block.rows);
  }
  const Matrix images = source.apply(probes);
  std::vector<std::vector<Entry>> by_block(images.cols());
  for (RowId row = 0; row < images.rows(); ++row)
    for (Index index = 0; index < images.cols(); ++index)
      if (images(row, index) != 0) by_block[index].push_back({row, images(row, index)});
  for (const auto& entries : by_block) {
    images_.entries.insert(images_.entries.end(), entries.begin(), entries.end());
    images_.end_row();
  }

  // Rounding errors add up like a random walk over the rows.
  const double rounding = 1e-4 * std::sqrt(std::max(1.0, double(layout.size) / 1e5)) * images.cwiseAbs().maxCoeff();
  for (int holder = 0; holder < layout.holders; ++holder, weights_.end_row(), mixing_.end_row()) {
    const Index rows = layout.share_rows(holder);
    for (RowId row = 0; row < rows; ++row) weights_.entries.push_back({row, weights[row]});
    double largest = 0;
    for (const Band& band : layout.bands(holder))
      for (const Term& term : band.terms) {
        mixing_.entries.push_back({block_at.at(term.first_row), term.coefficient});
        largest = std::max<double>(largest, std::abs(term.coefficient));
      }
    slack_.push_back(rounding * largest);
  }
}

Verifier::Expectation Verifier::expect(const Matrix& x) const {
  return {product(mixing_, product(images_, x)), column_dots(x, x).cwiseSqrt()};
}

bool Verifier::accepts(const Expectation& expected, int holder, const Matrix& product) const {
  if (product.rows() != std::ssize(weights_.row(holder)) || product.cols() != expected.projections.cols()) return false;
  Matrix projection(1, product.cols());
  multiply(weights_, holder, product, projection);
  const VectorD error = (projection - expected.projections.row(holder)).transpose().cast<double>();
  return (error.array().abs() <= slack_[holder] * (expected.lengths.array() + 1e-18)).all();
}

}  // namespace labelmesh::math
