#include "math/kernels/release.hpp"

#include <cstring>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/kernels/release.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "math/kernels/lanes.hpp"
// clang-format on

// Most are plain loops, which the compiler turns into each instruction set's vectors. Hashes are stored and compared
// with those of later runs, so they must not depend on the width of the vectors.
HWY_BEFORE_NAMESPACE();
namespace labelmesh::math::HWY_NAMESPACE {

/// A bijection of the cell's bits, in which all NaNs are one and so are both zeros.
HWY_INLINE std::uint32_t scramble(float cell, std::uint32_t salt) {
  std::uint32_t bits = __builtin_bit_cast(std::uint32_t, cell + 0.F);
  bits = (__builtin_isnan(cell) ? 0x7fc00000 : bits) + salt;
  bits = (bits ^ (bits >> 16)) * 0x9e3779b1;
  bits = (bits ^ (bits >> 15)) * 0x85ebca77;
  return bits ^ (bits >> 16);
}

/// Calls `use(first, count)` for strips of columns whose sums fit the registers or the nearest cache.
template <Index Width, class Use>
HWY_INLINE void in_strips(Index columns, Use&& use) {
  Index first = 0;
  for (; first + Width <= columns; first += Width) use(first, std::integral_constant<Index, Width>());
  use(first, columns - first);
}

void hash_row(const float* row, Index columns, std::uint32_t* bands) {
  constexpr Index width = 32;
  std::uint32_t sums[width] = {};
  in_strips<width>(columns, [&](Index first, auto count) HWY_ATTR {
    for (int j = 0; j < count; ++j) sums[j] += scramble(row[first + j], std::uint32_t(first + j) * 0x27d4eb2f);
  });
  for (Index band = 0; band < 8; ++band) bands[band] = sums[band] + sums[band + 8] + sums[band + 16] + sums[band + 24];
}

void hash_block(const float* cells, Index rows, Index columns, Index stride, std::uint16_t* hashes) {
  constexpr Index width = 64;
  in_strips<width>(columns, [&](Index first, auto count) HWY_ATTR {
    std::uint32_t sums[width] = {};
    for (Index i = 0; i < rows; ++i)
      for (int j = 0; j < count; ++j) sums[j] += scramble(cells[i * stride + first + j], std::uint32_t(i) * 0x27d4eb2f);
    for (int j = 0; j < count; ++j) hashes[first + j] = sums[j] >> 16;
  });
}

void describe_eight(const float* cells, Index columns, Index stride, double* HWY_RESTRICT counts,
                    double* HWY_RESTRICT sums, double* HWY_RESTRICT squares, float* HWY_RESTRICT least,
                    float* HWY_RESTRICT most) {
  for (Index j = 0; j < columns; ++j) {
    float present = 0;
    double sum = 0;
    double square = 0;
    float low = least[j];
    float high = most[j];
    LABELMESH_UNROLL for (Index i = 0; i < described_rows; ++i) {
      const float cell = cells[i * stride + j];
      const float value = __builtin_isnan(cell) ? 0.F : cell;
      present += __builtin_isnan(cell) ? 0.F : 1.F;
      sum += value;
      square += double(value) * value;
      low = cell < low ? cell : low;
      high = cell > high ? cell : high;
    }
    counts[j] += present;
    sums[j] += sum;
    squares[j] += square;
    least[j] = low;
    most[j] = high;
  }
}

void cap_row(float* HWY_RESTRICT row, const float* low, const float* high, Index columns) {
  for (Index j = 0; j < columns; ++j) {
    const float raised = low[j] > row[j] ? low[j] : row[j];
    row[j] = high[j] < raised ? high[j] : raised;
  }
}

void encode_block(const float* cells, Index rows, Index columns, Index stride, const float* origin,
                  const float* per_step, float least_cells, std::uint8_t* HWY_RESTRICT codes) {
  const auto all = [](float value) HWY_ATTR { return hn::Set(floats, value); };
  for (Index j = 0; j < columns; j += lanes) {
    const Floats from = load(origin + j, columns - j);
    const Floats scale = load(per_step + j, columns - j);
    Floats present = all(0);
    Floats total = all(0);
    for (Index i = 0; i < rows; ++i) {
      const Floats offset = load(cells + i * stride + j, columns - j) - from;
      present += hn::IfThenZeroElse(hn::IsNaN(offset), all(1));
      total += hn::IfThenZeroElse(hn::IsNaN(offset), offset * scale);
    }
    const Floats mean = hn::Min(hn::Max(total / hn::Max(present, all(1)) + all(0.5), all(0)), all(no_code - 1));
    const auto whole = hn::ConvertTo(hn::RebindToSigned<decltype(floats)>(),
                                     hn::IfThenElse(present < all(least_cells), all(no_code), mean));
    const hn::Rebind<std::uint8_t, decltype(floats)> bytes;
    std::uint8_t some[lanes];
    hn::StoreU(hn::DemoteTo(bytes, whole), bytes, columns - j >= lanes ? codes + j : some);
    if (columns - j < lanes) std::memcpy(codes + j, some, columns - j);
  }
}

void distances_to_rows(const float* point, const float* cells, Index columns, const RowId* rows, Index count,
                       float* out) {
  for (Index i = 0; i < count; ++i) {
    Floats total = hn::Zero(floats);
    for (Index j = 0; j < columns; j += lanes) {
      const Floats gap = load(point + j, columns - j) - load(cells + rows[i] * columns + j, columns - j);
      total = hn::MulAdd(gap, gap, total);
    }
    out[i] = sum(total);
  }
}

void decode_row(const std::uint8_t* codes, const double* origin, const double* step, Index columns,
                float* HWY_RESTRICT means) {
  for (Index j = 0; j < columns; ++j) {
    const int code = codes[j];
    const double exact = origin[j] + code * step[j];
    // What rounding leaves of a zero would show the origin, and so the cap.
    const float mean = __builtin_fabs(exact) < 1e-6 * __builtin_fabs(step[j]) ? 0.F : float(exact);
    means[j] = code == no_code ? NAN : mean;
  }
}

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace labelmesh::math {

BandHashes hash_bands(std::span<const float> row) {
  BandHashes bands;
  LABELMESH_DISPATCH(hash_row)(row.data(), std::ssize(row), bands.data());
  return bands;
}

void hash_columns(const MatrixView& rows, std::uint16_t* hashes) {
  LABELMESH_DISPATCH(hash_block)(rows.data(), rows.rows(), rows.cols(), rows.outerStride(), hashes);
}

void describe_columns(const MatrixView& rows, MatrixD& sums, Vector& least, Vector& most) {
  least.setConstant(INFINITY);
  most.setConstant(-INFINITY);
  const auto row_of = [&](ColumnSum kind) { return sums.row(kind).data(); };
  for (Index i = 0; i < rows.rows(); i += described_rows) LABELMESH_DISPATCH(describe_eight)
  (&rows.coeffRef(i, 0), rows.cols(), rows.outerStride(), row_of(cell_count), row_of(cell_sum), row_of(square_sum),
   least.data(), most.data());
}

void squared_distances(const float* point, const Matrix& points, std::span<const RowId> rows, float* out) {
  LABELMESH_DISPATCH(distances_to_rows)(point, points.data(), points.cols(), rows.data(), std::ssize(rows), out);
}

void cap_cells(MatrixSpan& rows, const Vector& low, const Vector& high) {
  for (auto row : rows.rowwise()) LABELMESH_DISPATCH(cap_row)(row.data(), low.data(), high.data(), row.size());
}

void encode_means(const MatrixView& rows, const Vector& origin, const Vector& per_step, int least_cells,
                  std::uint8_t* codes) {
  LABELMESH_DISPATCH(encode_block)
  (rows.data(), rows.rows(), rows.cols(), rows.outerStride(), origin.data(), per_step.data(), float(least_cells),
   codes);
}

void decode_means(const std::uint8_t* codes, const VectorD& origin, const VectorD& step, float* means) {
  LABELMESH_DISPATCH(decode_row)(codes, origin.data(), step.data(), origin.size(), means);
}

}  // namespace labelmesh::math
#endif
