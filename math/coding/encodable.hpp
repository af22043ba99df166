#pragma once

#include "math/coding/share.hpp"
#include "math/operator.hpp"

namespace labelmesh::math {

/// One holder's share, not yet made. Pieces are made one by one as they are sent, so no share is ever whole on the
/// server. They refer to the operator.
struct ShareMaker {
  std::vector<RowId> touched;  ///< the rows of the iterate that the share multiplies, in rising order
  std::vector<std::function<Piece()>> pieces;
};

/// A symmetric operator that can be cut into coded shares. `apply` computes a product here, without them.
class Encodable : public Operator {
 public:
  virtual Index size() const = 0;

  /// How many numbers one product reads.
  virtual double entries() const = 0;

  /// Whether a share tells its holder distances between rows.
  virtual bool reveals_geometry() const = 0;

  /// u times this operator, for a `u` of a few rows.
  virtual SparseMatrix premultiplied(const SparseMatrix& u) const;

  virtual ShareMaker encode(const std::vector<Band>& bands) const = 0;
};

}  // namespace labelmesh::math
