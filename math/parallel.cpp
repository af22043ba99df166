#include "math/parallel.hpp"

#include <climits>
#include <map>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>

#include "math/core_limit.hpp"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace labelmesh::math {
namespace {

/// Gaussian weights underflow often, and arithmetic on denormals is many times slower.
class FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

/// Of the calling thread's loops; 0 for none. A process whose loops are all serial never starts TBB.
thread_local int thread_limit = 0;

int core_limit = INT_MAX;

}  // namespace

void parallel_for(Index size, Index grain, const std::function<void(Index, Index)>& body) {
  const Index ranges = (size + grain - 1) / grain;
  const auto run = [&](Index range) {
    [[maybe_unused]] const FlushDenormals flush;
    body(range * grain, std::min(grain, size - range * grain));
  };
  const auto run_all = [&] { tbb::parallel_for(Index{0}, ranges, run); };
  if (ranges <= 1 || thread_limit == 1) {
    for (Index range = 0; range < ranges; ++range) run(range);
  } else if (thread_limit == 0) {
    run_all();
  } else {
    thread_local std::map<int, tbb::task_arena> arenas;
    arenas.try_emplace(thread_limit, thread_limit).first->second.execute(run_all);
  }
}

MatrixD parallel_sum(Index size, Index grain, const std::function<MatrixD(Index, Index)>& part) {
  if (size <= grain) return part(0, size);
  std::vector<MatrixD> parts((size + grain - 1) / grain);
  parallel_for(size, grain, [&](Index first, Index count) { parts[first / grain] = part(first, count); });
  for (std::size_t i = 1; i < parts.size(); ++i) parts.front() += parts[i];
  return parts.front();
}

void with_threads(int threads, const std::function<void()>& work) {
  const struct Restore {
    int limit;
    ~Restore() { thread_limit = limit; }
  } restore{std::exchange(thread_limit, std::min(threads, usable_cores()))};
  work();
}

int allowed_threads() {
  return thread_limit > 0 ? thread_limit : std::min(core_limit, tbb::this_task_arena::max_concurrency());
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(core_limit, CPU_COUNT(&cores)) : 1;
}

void limit_cores(int cores) {
  static std::optional<tbb::global_control> control;
  if (cores >= usable_cores()) return;
  core_limit = cores;
  control.emplace(tbb::global_control::max_allowed_parallelism, cores);
}

}  // namespace labelmesh::math
