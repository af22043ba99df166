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

void centre_each(const MatrixView& points, std::span<const RowId> rows, const float* centre, MatrixSpan& out) {
  const Index rank = points.cols();
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const float* point = points.data() + rows[i] * points.outerStride();
    float* to = &out(i, 0);
    Floats squares = hn::Zero(floats);
    for (Index j = 0; j < rank; j += lanes) {
      const Floats offset = load(point + j, rank - j) - load(centre + j, rank - j);
      squares = hn::MulAdd(offset, offset, squares);
      store(offset, to + j, rank - j);
    }
    to[rank] = 1;
    to[rank + 1] = sum(squares);
  }
}

/// Sorted insertion without a branch, which the processor would mispredict.
HWY_INLINE void insert(Candidate candidate, Candidate* list, Index size) {
  for (Index i = 0; i < size; ++i) {
    const Candidate held = list[i];
    list[i] = std::min(held, candidate);
    candidate = std::max(held, candidate);
  }
}

void merge_nearest(const MatrixView& distances, RowId first_point, std::span<const RowId> queries, Candidates& best) {
  const Index size = best.cols();
  const Index points = distances.cols();
  for (Index i = 0; i < std::ssize(queries); ++i) {
    const float* row = &distances.coeffRef(i, 0);
    Candidate* list = &best(queries[i], 0);
    for (Index j = 0; j < points; j += lanes) {
      const auto nearer = hn::And(load(row + j, points - j) < hn::Set(floats, distance_of(list[size - 1])),
                                  hn::FirstN(floats, std::min(lanes, points - j)));
      if (hn::AllFalse(floats, nearer)) continue;
      std::uint64_t bits = 0;
      hn::StoreMaskBits(floats, nearer, reinterpret_cast<std::uint8_t*>(&bits));
      for (; bits != 0; bits &= bits - 1) {
        const Index column = j + std::countr_zero(bits);
        insert(make_candidate(row[column] > 0 ? row[column] : 0, first_point + column), list, size);
      }
    }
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

HWY_EXPORT(centre_each);
HWY_EXPORT(merge_nearest);
HWY_EXPORT(decay_each);

void centre_rows(const MatrixView& points, std::span<const RowId> rows, const float* centre, MatrixSpan out) {
  HWY_DYNAMIC_DISPATCH(centre_each)(points, rows, centre, out);
}

void keep_nearest(const MatrixView& distances, RowId first_point, std::span<const RowId> queries, Candidates& best) {
  HWY_DYNAMIC_DISPATCH(merge_nearest)(distances, first_point, queries, best);
}

void decay(MatrixSpan values) { HWY_DYNAMIC_DISPATCH(decay_each)(values); }

}  // namespace labelmesh::math
#endif
