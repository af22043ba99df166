#pragma once

#include "math/coding/layout.hpp"

namespace labelmesh::math {

/// Collects the products of one round until they determine the whole product. Keeps a reference to the layout.
class Decoding {
 public:
  explicit Decoding(const Layout& layout);

  /// Takes a holder's product and returns whether the round can end. With an MDS code that is at the k-th.
  bool add(int holder, Matrix product);

  bool has(int holder) const { return present_[holder]; }

  /// The whole product, once `add` has returned true.
  Matrix decode() const;

 private:
  const Layout& layout_;
  std::vector<bool> present_;
  std::vector<Matrix> products_;
};

}  // namespace labelmesh::math
