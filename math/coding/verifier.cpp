#include "math/coding/verifier.hpp"

#include <map>

#include "math/columns.hpp"
#include "math/kernels/product.hpp"

namespace labelmesh::math {

Verifier::Verifier(const Encodable& source, const Layout& layout, Random& secret) {
  // Row i of every share has the same weight, and so has each row of a block that goes into it.
  std::vector<float> weights;
  SparseMatrix probes;
  std::map<Index, RowId> block_at;
  for (const Stripe& stripe : layout.stripes) {
    const Index share_row = std::ssize(weights);
    for (Index i = 0; i < stripe.block_rows; ++i)
      weights.push_back(std::uniform_real_distribution<float>(0.5, 1.5)(secret) * (secret() % 2 == 0 ? 1 : -1));
    for (Index index = 0; index < stripe.generator.cols(); ++index, probes.end_row()) {
      const Term block = layout.block(stripe, index);
      block_at.emplace(block.first_row, probes.rows());
      for (Index i = 0; i < block.rows; ++i)
        probes.entries.push_back({RowId(block.first_row + i), weights[share_row + i]});
    }
  }
  images_ = source.premultiplied(probes);

  // Rounding errors add up like a random walk over the rows.
  float highest = 0;
  for (const Entry& entry : images_.entries) highest = std::max(highest, std::abs(entry.value));
  const double rounding = 1e-4 * std::sqrt(std::max(1.0, double(layout.size) / 1e5)) * highest;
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
