#pragma once

#include <optional>

#include "math/types.hpp"

/// A code is a generator matrix: row i says how share i mixes the k blocks of the operator.
namespace labelmesh::math {

/// Any k of the n shares decode, and each mixes at most n − k + 1 consecutive blocks, which keeps the shares of a
/// sparse operator sparse. For k = n this is the identity: no code at all.
MatrixD mds_generator(Index n, Index k);

/// Share i is a copy of block i mod k.
MatrixD replication_generator(Index n, Index k);

/// The matrix that takes the products of the listed shares to those of the blocks. There is none if the shares do not
/// determine the blocks, or so barely that single precision would not do.
std::optional<Matrix> decoding_matrix(const MatrixD& generator, const std::vector<int>& shares);

}  // namespace labelmesh::math
