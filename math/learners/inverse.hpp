#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// The inverse of a symmetric, positive definite matrix.
Matrix positive_inverse(const Matrix& matrix);

}  // namespace labelmesh::math
