#pragma once

namespace labelmesh::math {

/// From now on this process counts at most so many cores as usable, and runs its parallel loops on no more threads.
/// Call it before other threads start.
void limit_cores(int cores);

}  // namespace labelmesh::math
