#pragma once

#include "math/release/partition.hpp"

/// Microaggregation: disjoint groups of near points, each of a least size.
namespace labelmesh::math {

/// Groups points that stand for `sizes` subjects each, in time near-linear in their number. Groups that are too small
/// merge with a neighbour by Ward's cost; then points move to nearer means, as far as the sizes allow.
/// Points are first drawn towards their neighbours, which takes them away from the gaps between classes, so that fewer
/// groups span a gap.
/// With fewer than `least` subjects in all there is no group.
Partition group_points(Matrix points, std::span<const RowId> sizes, Index least);

}  // namespace labelmesh::math
