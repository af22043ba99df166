#pragma once

#include "math/training/network_cost.hpp"

namespace labelmesh::math {

/// So many examples stand for each one of a mean.
inline constexpr Index stand_ins_per_mean = 2;

/// Replaces each example of a class by a few that share its weight and scatter about it, if there are 50 or more.
///
/// Means are smoother than rows, and a network that has seen only means is misled by the rows' own variety. That
/// variety shows in how near means of one class differ, so such differences are added. The result follows from the
/// means and the seed alone.
Examples scatter_about_means(const Examples& means, std::uint64_t seed);

}  // namespace labelmesh::math
