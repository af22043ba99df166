#include "math/kernels/rows.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/kernels/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
#include "math/kernels/lanes.hpp"
// clang-format on

// Most of these are plain loops, which the compiler turns into each instruction set's vectors.
HWY_BEFORE_NAMESPACE();
namespace labelmesh::math::HWY_NAMESPACE {

void widen_bytes(const std::uint8_t* HWY_RESTRICT from, float* HWY_RESTRICT to, Index count) {
  for (Index j = 0; j < count; ++j) to[j] = from[j];
}

void scale_row(float* HWY_RESTRICT row, const float* centre, const float* factor, Index count) {
  for (Index j = 0; j < count; ++j) {
    const float scaled = (row[j] - centre[j]) * factor[j];
    row[j] = __builtin_isnan(scaled) ? 0 : scaled;
  }
}

void asinh_row(float* row, Index count, float inner, float outer) {
  for (Index j = 0; j < count; j += lanes) {
    const Floats cells = hn::Mul(load(row + j, count - j), hn::Set(floats, inner));
    store(hn::Mul(hn::Asinh(floats, cells), hn::Set(floats, outer)), row + j, count - j);
  }
}

void add_row(const float* row, Index count, double* HWY_RESTRICT cells, double* HWY_RESTRICT sum,
             double* HWY_RESTRICT squares, double* HWY_RESTRICT sizes) {
  for (Index j = 0; j < count; ++j) {
    const float present = __builtin_isnan(row[j]) ? 0.F : 1.F;
    const double value = __builtin_isnan(row[j]) ? 0.F : row[j];
    cells[j] += present;
    sum[j] += value;
    squares[j] += value * value;
    sizes[j] += __builtin_fabs(value);
  }
}

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace labelmesh::math {

void widen(const std::uint8_t* from, float* to, Index count) { LABELMESH_DISPATCH(widen_bytes)(from, to, count); }

void centre_and_scale(MatrixSpan& rows, const Vector& centre, const Vector& factor) {
  for (auto row : rows.rowwise()) LABELMESH_DISPATCH(scale_row)(row.data(), centre.data(), factor.data(), row.size());
}

void scaled_asinh(MatrixSpan& rows, float inner, float outer) {
  for (auto row : rows.rowwise()) LABELMESH_DISPATCH(asinh_row)(row.data(), row.size(), inner, outer);
}

void add_moments(const MatrixView& rows, Eigen::Ref<MatrixD> sums) {
  const auto sum = [&](Index kind) { return sums.row(kind).data(); };
  for (const auto row : rows.rowwise())
    LABELMESH_DISPATCH(add_row)(row.data(), row.size(), sum(0), sum(1), sum(2), sum(3));
}

}  // namespace labelmesh::math
#endif
