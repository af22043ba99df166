#pragma once

#include <random>

#include "math/types.hpp"

namespace labelmesh::math {

using Random = std::mt19937_64;

/// A matrix of standard normal numbers.
Matrix gaussian(Index rows, Index columns, Random& random);

/// `count` different numbers below `size`, in rising order; all of them if there are no more.
std::vector<RowId> sample(Index size, Index count, Random& random);

}  // namespace labelmesh::math
