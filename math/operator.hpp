#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// A square matrix that is known by its products. A solver cannot tell whether they are computed here or by clients.
class Operator {
 public:
  virtual ~Operator() = default;
  virtual Matrix apply(const Matrix& x) const = 0;
};

}  // namespace labelmesh::math
