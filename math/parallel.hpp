#pragma once

#include <functional>

#include "math/types.hpp"

namespace labelmesh::math {

/// Calls `body(first, count)` for consecutive ranges of `grain` items that cover [0, size), on all allowed threads.
/// The ranges do not depend on the number of threads, so neither do sums that are formed range by range.
/// Denormal numbers are flushed to zero inside `body`.
void parallel_for(Index size, Index grain, const std::function<void(Index first, Index count)>& body);

/// The sum of `part(first, count)` over the ranges of parallel_for, added in their order.
MatrixD parallel_sum(Index size, Index grain, const std::function<MatrixD(Index first, Index count)>& part);

/// Runs `work` with its parallel loops on at most so many threads.
void with_threads(int threads, const std::function<void()>& work);

/// The number of threads that a parallel loop would run on here.
int allowed_threads();

/// The number of cores that this process may run on.
int usable_cores();

}  // namespace labelmesh::math
