#include "math/graph/graph.hpp"
#include "math/graph/weights.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

class SparseGraph final : public Graph {
 public:
  explicit SparseGraph(std::shared_ptr<const SparseMatrix> weights) : owner_(std::move(weights)), weights_(*owner_) {}

  Matrix apply(const Matrix& x) const override { return product(weights_, x); }
  Index size() const override { return weights_.rows(); }
  double entries() const override { return double(weights_.entries.size()); }
  bool reveals_geometry() const override { return false; }
  const SparseMatrix* stored() const override { return &weights_; }

  std::shared_ptr<Graph> scaled(const Vector& scale) const override {
    SparseMatrix result = weights_;
    parallel_for(size(), 8192, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        for (Entry& entry : result.row(i)) entry.value *= scale[i] * scale[entry.column];
    });
    return sparse_graph(std::move(result));
  }

  std::vector<RowId> components() const override {
    Components sets(size());
    sets.join_all(weights_);
    return sets.roots();
  }

  CoarseGraph coarsened(std::span<const std::uint8_t> left_out) const override {
    return coarsen(weights_, left_out, [this](const CoarseGraph& coarse) {
      return double(coarse.weights.entries.size()) > std::max(2e4, 0.15 * entries());
    });
  }

  SparseMatrix premultiplied(const SparseMatrix& u) const override {
    SparseMatrix result;
    Vector sum(size());
    for (Index i = 0; i < u.rows(); ++i) {
      sum.setZero();
      for (const Entry& factor : u.row(i))
        for (const Entry& entry : weights_.row(factor.column)) sum[entry.column] += factor.value * entry.value;
      result.add_row(sum);
    }
    return result;
  }

  ShareMaker encode(const std::vector<Band>& bands) const override {
    ShareMaker maker;
    auto place = std::make_shared<std::vector<RowId>>(size());
    for (const Band& band : bands)
      for (const Term& term : band.terms)
        for (const Entry& entry : entries_of(term.first_row, term.rows)) (*place)[entry.column] = 1;
    for (RowId row = 0; row < size(); ++row)
      if (std::exchange((*place)[row], maker.touched.size()) != 0) maker.touched.push_back(row);

    constexpr Index piece_rows = 4096;
    for (const Band& band : bands)
      for (Index first = 0; first < band.rows; first += piece_rows)
        maker.pieces.emplace_back([this, band, first, place, rows = std::min(piece_rows, band.rows - first)] {
          return SparseRows{band.first_row + first, mix(band.terms, first, rows, *place)};
        });
    return maker;
  }

 private:
  std::span<const Entry> entries_of(Index first, Index rows) const {
    return {weights_.entries.data() + weights_.starts[first], weights_.entries.data() + weights_.starts[first + rows]};
  }

  SparseMatrix mix(const std::vector<Term>& terms, Index first, Index rows, const std::vector<RowId>& place) const {
    std::size_t total = 0;
    for (const Term& term : terms)
      if (first < term.rows) total += entries_of(term.first_row + first, std::min(rows, term.rows - first)).size();
    SparseMatrix sum{{0}, std::vector<Entry>(total)};
    Entry* next = sum.entries.data();
    for (Index i = first; i < first + rows; ++i, sum.starts.push_back(next - sum.entries.data()))
      for (const Term& term : terms)
        if (i < term.rows)
          for (const Entry& entry : weights_.row(term.first_row + i))
            *next++ = {place[entry.column], term.coefficient * entry.value};
    return sum;
  }

  std::shared_ptr<const SparseMatrix> owner_;
  const SparseMatrix& weights_;
};

}  // namespace

std::shared_ptr<Graph> sparse_graph(SparseMatrix weights) {
  return sparse_graph(std::make_shared<const SparseMatrix>(std::move(weights)));
}

std::shared_ptr<Graph> sparse_graph(std::shared_ptr<const SparseMatrix> weights) {
  return std::make_shared<SparseGraph>(std::move(weights));
}

}  // namespace labelmesh::math
