#pragma once

#include "math/coding/encodable.hpp"
#include "math/random.hpp"

namespace labelmesh::math {

/// Checks a holder's product without redoing it (Freivalds). For a secret vector u, uᵀ(A x) must equal
/// (Aᵀu)ᵀx, and Aᵀu is computed once for each block.
class Verifier {
 public:
  Verifier(const Encodable& source, const Layout& layout, Random& secret);

  /// What every holder's product with one iterate must project to.
  struct Expectation {
    Matrix projections;  ///< a row for each holder
    VectorD lengths;     ///< of the iterate's columns
  };
  Expectation expect(const Matrix& x) const;

  /// False for the wrong shape, for NaN and infinity, and for errors well above those of rounding.
  bool accepts(const Expectation& expected, int holder, const Matrix& product) const;

 private:
  SparseMatrix weights_;  ///< a row for each holder
  SparseMatrix images_;   ///< a row for each block
  SparseMatrix mixing_;   ///< of blocks into holders
  std::vector<double> slack_;
};

}  // namespace labelmesh::math
