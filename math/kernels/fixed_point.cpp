#include "math/kernels/fixed_point.hpp"

#include <bit>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/kernels/fixed_point.cpp"
#include <hwy/foreach_target.h>
#include "math/kernels/lanes.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace labelmesh::math::HWY_NAMESPACE {

constexpr hn::RebindToSigned<decltype(floats)> words;
using WordLanes = hn::Vec<hn::RebindToSigned<decltype(floats)>>;

/// GCC would hold a sum of Highway's integer type in two registers, and run out of them.
using Sums [[gnu::vector_size(sizeof(WordLanes))]] = std::int32_t;

/// In each lane, the product of the lower halves plus that of the upper halves.
HWY_INLINE WordLanes pair_products(WordLanes a, WordLanes b) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(words, std::int16_t(a.raw) * std::int16_t(b.raw) + (a.raw >> 16) * (b.raw >> 16));
#else
  const hn::Repartition<std::int16_t, decltype(floats)> halves;
  WordLanes odd = hn::Zero(words);
  const WordLanes even =
      hn::ReorderWidenMulAccumulate(words, hn::BitCast(halves, a), hn::BitCast(halves, b), hn::Zero(words), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
#endif
}

/// The exponent of the step for an offset of this squared length. The factor keeps a coordinate from rounding up to
/// 2¹⁵, and the addend covers squares that have underflowed.
HWY_INLINE int step_exponent(float squared_length) {
  const auto bits = std::bit_cast<std::uint32_t>(1.001F * squared_length + 1e-30F);
  return ((int(bits >> 23 & 255) - 127) >> 1) - 14;
}

HWY_INLINE float power_of_two(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

/// Word j holds coordinates j and j + `pairs`, so no lanes need to be shuffled. Each of the two passes is short enough
/// for the processor to overlap several rows.
void round_each(const MatrixView& points, std::span<const RowId> rows, const float* centre, WordsSpan& rounded) {
  const Index rank = points.cols();
  const Index pairs = rounded.cols() - 2;
  const Index count = rounded.rows();
  const auto from = [data = points.data(), stride = points.outerStride(), rows](Index i) {
    return data + rows[i] * stride;
  };
  const auto to = [data = rounded.data(), stride = rounded.outerStride()](Index i) { return data + i * stride; };
  const auto offsets = [centre](const float* point, Index first, Index end)
                           HWY_ATTR { return load(point + first, end - first) - load(centre + first, end - first); };
  for (Index i = 0; i < count; ++i) {
    const float* point = from(i);
    Floats squares = hn::Zero(floats);
    for (Index j = 0; j < rank; j += lanes) {
      const Floats offset = offsets(point, j, rank);
      squares = hn::MulAdd(offset, offset, squares);
    }
    to(i)[pairs] = step_exponent(sum(squares));
  }
  for (Index i = 0; i < count; ++i) {
    const float* point = from(i);
    const float* soon = from(std::min(i + count, std::ssize(rows) - 1));
    for (Index j = 0; j < rank; j += 16) __builtin_prefetch(soon + j);
    __builtin_prefetch(soon + rank - 1);
    std::int32_t* out = to(i);
    const float step = power_of_two(out[pairs]);
    const Floats per_step = hn::Set(floats, power_of_two(-out[pairs]));
    // A sum with 1.5 x 2²³ has no bits left for a fraction, so its low bits are the nearest whole number.
    const auto steps = [&](Index first, Index end) HWY_ATTR {
      return hn::BitCast(words, hn::MulAdd(offsets(point, first, end), per_step, hn::Set(floats, 0x1.8p23F)));
    };
    WordLanes squares = hn::Zero(words);
    for (Index j = 0; j < pairs; j += lanes) {
      const WordLanes both = (steps(j, pairs) & hn::Set(words, 0xffff)) | hn::ShiftLeft<16>(steps(pairs + j, rank));
      squares += pair_products(both, both);
      store(both, out + j, pairs - j);
    }
    out[pairs] = std::bit_cast<std::int32_t>(step);
    out[pairs + 1] = std::bit_cast<std::int32_t>(sum(hn::ConvertTo(floats, squares)) * step * step);
  }
}

/// The distances from a tile's rows, at `first`, to `Vectors` vectors of points, at `column`.
template <int Vectors>
HWY_INLINE void distances_tile(const WordsView& queries, Index first, const WordsView& panels, Index column,
                               MatrixSpan& out) {
  const Index pairs = queries.cols() - 2;
  const Index rows = std::min(tile_rows, queries.rows() - first);
  const std::int32_t* left[tile_rows];
  const std::int32_t* right[Vectors];
  Sums sums[tile_rows][Vectors];
  LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) {
    const std::size_t point = column + v * lanes;
    right[v] = &panels.coeffRef(Index(point / panel_points), Index(point % panel_points));
  }
  LABELMESH_UNROLL for (Index i = 0; i < tile_rows; ++i) {
    left[i] = &queries.coeffRef(first + std::min(i, rows - 1), 0);
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = Sums{};
  }
  const auto targets = [&](int v, Index word) HWY_ATTR { return hn::LoadU(words, right[v] + word * panel_points); };
  // As a loop that might not run, it would keep the sums in memory.
  Index j = 0;
  do {
    WordLanes target[Vectors];
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) target[v] = targets(v, j);
    LABELMESH_UNROLL for (Index i = 0; i < tile_rows; ++i) {
      const WordLanes query = hn::Set(words, left[i][j]);
      LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] +=
          __builtin_bit_cast(Sums, pair_products(query, target[v]));
    }
  } while (++j < pairs);
  float* to = &out(first, column);
  const Index stride = out.outerStride();
  const Index width = out.cols() - column;
  LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) {
    const Floats steps = hn::BitCast(floats, targets(v, pairs)) * hn::Set(floats, -2);
    const Floats lengths = hn::BitCast(floats, targets(v, pairs + 1));
    LABELMESH_UNROLL for (Index i = 0; i < tile_rows; ++i) {
      const Floats step = hn::Set(floats, std::bit_cast<float>(left[i][pairs]));
      const Floats length = hn::Set(floats, std::bit_cast<float>(left[i][pairs + 1]));
      store(
          hn::MulAdd(hn::ConvertTo(floats, __builtin_bit_cast(WordLanes, sums[i][v])) * steps, step, lengths + length),
          to + std::min(i, rows - 1) * stride + v * lanes, v + 1 < Vectors ? lanes : width - v * lanes);
    }
  }
}

template <int Vectors = tile_vectors>
void distances_from(const WordsView& queries, const WordsView& panels, Index column, MatrixSpan& out) {
  if constexpr (Vectors > 1)
    if (out.cols() - column <= (Vectors - 1) * lanes) return distances_from<Vectors - 1>(queries, panels, column, out);
  for (Index first = 0; first < queries.rows(); first += tile_rows)
    distances_tile<Vectors>(queries, first, panels, column, out);
}

void all_distances(const WordsView& queries, const WordsView& panels, MatrixSpan& out) {
  for (Index column = 0; column < out.cols(); column += tile_vectors * lanes)
    distances_from(queries, panels, column, out);
}

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace labelmesh::math {

void round_points(const MatrixView& points, std::span<const RowId> rows, const float* centre, WordsSpan out) {
  LABELMESH_DISPATCH(round_each)(points, rows, centre, out);
}

void pack_panels(const MatrixView& points, std::span<const RowId> rows, const float* centre, WordsSpan panels) {
  Words rounded(panel_points, words_per_point(points.cols()));
  for (Index panel = 0; panel < panels.rows(); ++panel) {
    const auto rest = rows.subspan(panel * panel_points);
    const Index count = std::min(panel_points, std::ssize(rest));
    round_points(points, rest, centre, rounded.topRows(count));
    rounded.bottomRows(panel_points - count).setZero();
    Words::Map(&panels(panel, 0), rounded.cols(), panel_points) = rounded.transpose();
  }
}

void unpack_panels(const WordsView& panels, Index first, const float* centre, MatrixSpan points) {
  const Index pairs = words_per_point(points.cols()) - 2;
  for (Index i = 0; i < points.rows(); ++i) {
    const std::int32_t* from = &panels.coeffRef((first + i) / panel_points, (first + i) % panel_points);
    const auto step = std::bit_cast<float>(from[pairs * panel_points]);
    float* to = &points(i, 0);
    for (Index j = 0; j < pairs; ++j) to[j] = centre[j] + step * float(std::int16_t(from[j * panel_points]));
    for (Index j = pairs; j < points.cols(); ++j)
      to[j] = centre[j] + step * float(from[(j - pairs) * panel_points] >> 16);
  }
}

void panel_distances(const WordsView& queries, const WordsView& panels, MatrixSpan out) {
  LABELMESH_DISPATCH(all_distances)(queries, panels, out);
}

}  // namespace labelmesh::math
#endif
