#pragma once

#include "math/coding/encodable.hpp"
#include "math/completion/distances.hpp"

namespace labelmesh::math {

/// T = χ*(P(D)) = 2 (Diag(D1) − D), where D holds each site's own distances and nothing between sites.
class BlockLaplacian final : public Encodable {
 public:
  /// Appends a site whose squared distances are `factor` times `own`, and returns the sum of their squares.
  double add(const Triangle& own, Index rows, float factor);

  Matrix apply(const Matrix& x) const override;
  Index size() const override { return size_; }
  double entries() const override;
  bool reveals_geometry() const override { return true; }
  ShareMaker encode(const std::vector<Band>& bands) const override;

 private:
  struct Block {
    Index first = 0;
    Matrix entries;

    /// The rows of a band, from the first to before the second, in which the term is part of this block.
    std::pair<Index, Index> rows_in(const Term& term) const;
    Matrix mix(const Band& band, Index top, Index rows) const;
  };

  std::vector<Block> blocks_;
  Index size_ = 0;
};

}  // namespace labelmesh::math
