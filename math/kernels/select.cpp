#include "math/kernels/select.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/kernels/select.cpp"
#include <hwy/foreach_target.h>
#include "math/kernels/lanes.hpp"
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace labelmesh::math::HWY_NAMESPACE {

/// Sorted insertion without a branch, which the processor would mispredict.
HWY_INLINE void insert(Candidate candidate, Candidate* list, Index size) {
  for (Index i = size - 1; i > 0; --i) list[i] = std::min(list[i], std::max(list[i - 1], candidate));
  list[0] = std::min(list[0], candidate);
}

/// A bound that at least `count` of the row's values are below, and not many more, by bisection.
HWY_INLINE float bound_on_nearest(const float* row, Index size, Index count) {
  const Index whole = size / lanes * lanes;
  if (whole < 2 * count) return INFINITY;
  Floats least = hn::LoadU(floats, row);
  Floats most = least;
  for (Index j = lanes; j < whole; j += lanes) {
    least = hn::Min(least, hn::LoadU(floats, row + j));
    most = hn::Max(most, hn::LoadU(floats, row + j));
  }
  // Each lane's least value is another point, so the largest of them will do if there are enough lanes.
  float low = hn::GetLane(hn::MinOfLanes(floats, least));
  float high = hn::GetLane(hn::MaxOfLanes(floats, count <= lanes ? least : most));
  high += 1e-5F * std::abs(high) + 1e-30F;
  for (int step = 0; step < (count <= lanes ? 4 : 7); ++step) {
    const float middle = (low + high) / 2;
    Index below = 0;
    for (Index j = 0; j < whole; j += lanes)
      below += hn::CountTrue(floats, hn::LoadU(floats, row + j) < hn::Set(floats, middle));
    const std::array<float, 3> ends{low, middle, high};
    low = ends[below < count];
    high = ends[1 + (below < count)];
  }
  return high;
}

/// A bit for each of up to 64 values that is below the bound.
HWY_INLINE std::uint64_t marks_below(const float* values, Index count, Floats bound) {
  std::uint64_t marks = 0;
  LABELMESH_UNROLL for (Index j = 0; j < 64; j += lanes) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(floats, hn::LoadU(floats, values + j) < bound, reinterpret_cast<std::uint8_t*>(&bits));
    marks |= bits << j;
  }
  return marks & (~std::uint64_t{0} >> (64 - std::min<Index>(count, 64)));
}

void merge_nearest(const MatrixView& distances, RowId first_point, std::span<const RowId> queries, Candidates& best) {
  // Few distances beat their list's last, at places that no branch predictor can guess. So they are first marked, and
  // then inserted in one long loop.
  struct Marked {
    std::uint64_t marks;
    const float* values;
    Candidate* list;
    RowId first;
  };
  thread_local std::vector<Marked> store;
  const Index size = best.cols();
  const Index points = distances.cols();
  store.resize(std::max<Index>(std::ssize(store), std::ssize(queries) * (points / 64 + 1) + 1));
  Marked* end = store.data();
  Index hits = 0;
  for (Index i = 0; i < std::ssize(queries); ++i) {
    const float* row = &distances.coeffRef(i, 0);
    Candidate* list = &best(queries[i], 0);
    const Floats bound = hn::Set(
        floats, list[size - 1] == no_candidate ? bound_on_nearest(row, points, size) : distance_of(list[size - 1]));
    for (Index j = 0; j < points; j += 64) {
      *end = {marks_below(row + j, points - j, bound), row + j, list, RowId(first_point + j)};
      hits += std::popcount(end->marks);
      end += end->marks != 0;
    }
  }
  for (Marked* next = store.data(); hits > 0; --hits) {
    const int place = std::countr_zero(next->marks);
    insert(make_candidate(std::abs(next->values[place]), next->first + place), next->list, size);
    next->marks &= next->marks - 1;
    next += next->marks == 0;
  }
}

void find_least(const MatrixView& distances, RowId* places) {
  // The lowest bits of each distance make room for its place, so one minimum finds both.
  const hn::RebindToSigned<decltype(floats)> integers;
  const auto place_bits = hn::Set(integers, std::int32_t(std::bit_ceil(std::size_t(distances.cols())) - 1));
  for (Index i = 0; i < distances.rows(); ++i) {
    auto least = hn::Set(integers, INT32_MAX);
    for (Index j = 0; j < distances.cols(); j += lanes) {
      const auto place = hn::Iota(integers, std::int32_t(j));
      const auto key =
          hn::AndNot(place_bits, hn::BitCast(integers, hn::LoadU(floats, &distances.coeffRef(i, j)))) | place;
      least = hn::IfThenElse(place < hn::Set(integers, std::int32_t(distances.cols())), hn::Min(least, key), least);
    }
    places[i] = hn::GetLane(hn::MinOfLanes(integers, least) & place_bits);
  }
}

void decay_each(MatrixSpan& values) {
  const Floats negligible = hn::Set(floats, -60);
  for (Index i = 0; i < values.rows(); ++i)
    for (Index j = 0; j < values.cols(); j += lanes) {
      const Floats x = hn::Min(load(&values(i, j), values.cols() - j), hn::Zero(floats));
      store(hn::IfThenElseZero(x > negligible, hn::Exp(floats, hn::Max(x, negligible))), &values(i, j),
            values.cols() - j);
    }
}

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace labelmesh::math {

void keep_nearest(const MatrixView& distances, RowId first_point, std::span<const RowId> queries, Candidates& best) {
  LABELMESH_DISPATCH(merge_nearest)(distances, first_point, queries, best);
}

void place_of_least(const MatrixView& distances, RowId* places) { LABELMESH_DISPATCH(find_least)(distances, places); }

void decay(MatrixSpan values) { LABELMESH_DISPATCH(decay_each)(values); }

}  // namespace labelmesh::math
#endif
