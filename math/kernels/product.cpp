#include "math/kernels/product.hpp"

#include "math/parallel.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/kernels/product.cpp"
#include <hwy/foreach_target.h>
#include "math/kernels/lanes.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace labelmesh::math::HWY_NAMESPACE {

Index panel_width() { return tile_vectors * lanes; }

/// A left factor in any layout: entry (i, j) is at data[i * row_step + j * column_step].
struct Left {
  const float* data;
  Index rows, columns, row_step, column_step;
};

template <int Vectors>
HWY_INLINE void multiply_tile(const Left& a, Index first, const float* panel, Index width, float* c, Index c_step,
                              bool add) {
  const Index rows = std::min(tile_rows, a.rows - first);
  const float* left[tile_rows];
  Floats sums[tile_rows][Vectors];
  LABELMESH_UNROLL for (Index i = 0; i < tile_rows; ++i) {
    left[i] = a.data + (first + std::min(i, rows - 1)) * a.row_step;
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = hn::Zero(floats);
  }
  for (Index j = 0, at = 0; j < a.columns; ++j, at += a.column_step, panel += tile_vectors * lanes) {
    Floats right[Vectors];
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) right[v] = hn::Load(floats, panel + v * lanes);
    LABELMESH_UNROLL for (Index i = 0; i < tile_rows; ++i) {
      const Floats factor = hn::Set(floats, left[i][at]);
      LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = hn::MulAdd(factor, right[v], sums[i][v]);
    }
  }
  LABELMESH_UNROLL for (Index i = 0; i < tile_rows; ++i) {
    if (i >= rows) break;
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) {
      float* out = c + (first + i) * c_step + v * lanes;
      const Index count = v + 1 < Vectors ? lanes : width - v * lanes;
      store(add ? sums[i][v] + load(out, count) : sums[i][v], out, count);
    }
  }
}

template <int Vectors = tile_vectors>
void multiply_panel(const Left& a, const float* panel, Index width, float* c, Index c_step, bool add) {
  if constexpr (Vectors > 1)
    if (width <= (Vectors - 1) * lanes) return multiply_panel<Vectors - 1>(a, panel, width, c, c_step, add);
  for (Index first = 0; first < a.rows; first += tile_rows)
    multiply_tile<Vectors>(a, first, panel, width, c, c_step, add);
}

void multiply_packed(const MatrixView& a, bool transposed, const Packed& b, MatrixSpan& c, Update update) {
  // A slice of a panel stays in the first-level cache, and a block of the left factor in the second.
  constexpr Index depth = 128;
  constexpr Index height = 16 * tile_rows;
  const Index row_step = transposed ? 1 : a.outerStride();
  const Index column_step = transposed ? a.outerStride() : 1;
  if (b.rows() == 0 && update == Update::assign) c.setZero();
  for (Index i = 0; i < c.rows(); i += height)
    for (Index j = 0; j < b.rows(); j += depth) {
      const Left block{a.data() + i * row_step + j * column_step, std::min(height, c.rows() - i),
                       std::min(depth, b.rows() - j), row_step, column_step};
      for (Index column = 0; column < b.columns(); column += panel_width())
        multiply_panel(block, b.panels() + column * b.rows() + j * panel_width(),
                       std::min(panel_width(), b.columns() - column), &c(i, column), c.outerStride(),
                       j > 0 || update == Update::add);
    }
}

void dot_products(const MatrixView& a, const MatrixView& b, MatrixSpan& c) {
  constexpr Index together = 4;
  for (Index i = 0; i < a.rows(); i += together)
    for (Index k = 0; k < b.rows(); k += 2) {
      const float* left[together];
      const float* right[2] = {&b.coeffRef(k, 0), &b.coeffRef(std::min(k + 1, b.rows() - 1), 0)};
      Floats sums[together][2];
      LABELMESH_UNROLL for (Index r = 0; r < together; ++r) {
        left[r] = &a.coeffRef(std::min(i + r, a.rows() - 1), 0);
        sums[r][0] = sums[r][1] = hn::Zero(floats);
      }
      for (Index j = 0; j < a.cols(); j += lanes) LABELMESH_UNROLL for (Index r = 0; r < together; ++r) {
          const Floats values = load(left[r] + j, a.cols() - j);
          sums[r][0] = hn::MulAdd(values, load(right[0] + j, a.cols() - j), sums[r][0]);
          sums[r][1] = hn::MulAdd(values, load(right[1] + j, a.cols() - j), sums[r][1]);
        }
      for (Index r = 0; r < std::min(together, a.rows() - i); ++r)
        for (Index s = 0; s < std::min<Index>(2, b.rows() - k); ++s) c(i + r, k + s) += sum(sums[r][s]);
    }
}

/// Up to `Vectors` vectors of columns from `column` on, in one pass over the entries. `read(at, count)` loads numbers
/// of b. If `Relative`, each row of b is taken less the one of the result's own number.
template <bool Relative, int Vectors, class Number, class Read>
HWY_INLINE void sparse_pass(const SparseMatrix& a, Index first, const Number* b, Index step, Index column,
                            MatrixSpan& c, Read read) {
  const Index width = c.cols() - column;
  if constexpr (Vectors > 1)
    if (width <= (Vectors - 1) * lanes) return sparse_pass<Relative, Vectors - 1>(a, first, b, step, column, c, read);
  const auto count = [width](int v) { return v + 1 < Vectors ? lanes : width - v * lanes; };
  // The rows of b come in no order that the processor could foresee.
  constexpr Index ahead = 192 / Vectors;
  constexpr Index per_line = sizeof(CacheLine) / sizeof(Number);
  const Entry* entries = a.entries.data();
  b += column;
  for (Index i = 0; i < c.rows(); ++i) {
    const Index end = a.starts[first + i + 1];
    const Entry* later = entries + std::min(ahead, std::ssize(a.entries) - end);
    Floats own[Vectors];
    Floats sums[Vectors];
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) {
      sums[v] = hn::Zero(floats);
      own[v] = Relative ? read(b + (first + i) * step + v * lanes, count(v)) : sums[v];
    }
    for (Index e = a.starts[first + i]; e < end; ++e) {
      const Number* soon = b + later[e].column * step;
      LABELMESH_UNROLL for (Index j = 0; j < Vectors * lanes; j += per_line) __builtin_prefetch(soon + j);
      __builtin_prefetch(soon + Vectors * lanes - 1);
      LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) {
        const Floats row = read(b + entries[e].column * step + v * lanes, count(v));
        sums[v] = hn::MulAdd(hn::Set(floats, entries[e].value), Relative ? row - own[v] : row, sums[v]);
      }
    }
    LABELMESH_UNROLL for (int v = 0; v < Vectors; ++v) store(sums[v], &c(i, column + v * lanes), count(v));
  }
}

template <bool Relative = false, class Number, class Read>
HWY_INLINE void multiply_sparse(const SparseMatrix& a, Index first, const Number* b, Index step, MatrixSpan& c,
                                Read read) {
  constexpr int vectors = 4;
  for (Index column = 0; column < c.cols(); column += vectors * lanes)
    sparse_pass<Relative, vectors>(a, first, b, step, column, c, read);
}

void sparse_product(const SparseMatrix& a, Index first, const MatrixView& b, MatrixSpan& c) {
  multiply_sparse(a, first, b.data(), b.outerStride(), c,
                  [](const float* at, Index count) HWY_ATTR { return load(at, count); });
}

void sparse_differences(const SparseMatrix& a, Index first, const MatrixView& b, MatrixSpan& c) {
  multiply_sparse<true>(a, first, b.data(), b.outerStride(), c,
                        [](const float* at, Index count) HWY_ATTR { return load(at, count); });
}

void narrow_product(const SparseMatrix& a, const NarrowMatrix& b, MatrixSpan& c) {
  multiply_sparse(a, 0, b.data(), b.cols(), c, [](const std::uint16_t* at, Index) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(floats)> words;
    return hn::BitCast(
        floats, hn::ShiftLeft<16>(hn::PromoteTo(words, hn::LoadU(hn::Rebind<std::uint16_t, decltype(floats)>(), at))));
  });
}

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace labelmesh::math {

Packed::Packed(const float* b, Index rows, Index columns, Index row_step, Index column_step)
    : rows_(rows), columns_(columns) {
  const Index width = LABELMESH_DISPATCH(panel_width)();
  lines_.resize(CacheLine::needed_for((columns + width - 1) / width * width * rows));
  auto* panel = reinterpret_cast<float*>(lines_.data());
  for (Index first = 0; first < columns; first += width, panel += rows * width) {
    const Index count = std::min(width, columns - first);
    for (Index i = 0; i < rows; ++i)
      for (Index j = 0; j < count; ++j) panel[i * width + j] = b[i * row_step + (first + j) * column_step];
  }
}

Packed Packed::of(const MatrixView& b) { return {b.data(), b.rows(), b.cols(), b.outerStride(), 1}; }
Packed Packed::of_transposed(const MatrixView& b) { return {b.data(), b.cols(), b.rows(), 1, b.outerStride()}; }
const float* Packed::panels() const { return reinterpret_cast<const float*>(lines_.data()); }

void multiply(const MatrixView& a, const Packed& b, MatrixSpan c, Update update) {
  LABELMESH_DISPATCH(multiply_packed)(a, false, b, c, update);
}

void multiply_transposed(const MatrixView& a, const MatrixView& b, MatrixSpan c, Update update) {
  LABELMESH_DISPATCH(multiply_packed)(a, true, Packed::of(b), c, update);
}

void add_dot_products(const MatrixView& a, const MatrixView& b, MatrixSpan c) {
  LABELMESH_DISPATCH(dot_products)(a, b, c);
}

void multiply(const SparseMatrix& a, Index first, const MatrixView& b, MatrixSpan c) {
  LABELMESH_DISPATCH(sparse_product)(a, first, b, c);
}

void multiply_narrow(const SparseMatrix& a, const NarrowMatrix& b, MatrixSpan c) {
  LABELMESH_DISPATCH(narrow_product)(a, b, c);
}

Matrix product(const MatrixView& a, const Packed& b) {
  Matrix c(a.rows(), b.columns());
  parallel_for(a.rows(), 384,
               [&](Index first, Index count) { multiply(a.middleRows(first, count), b, c.middleRows(first, count)); });
  return c;
}

namespace {

Matrix on_all_threads(decltype(HWY_STATIC_DISPATCH(sparse_product))* kernel, const SparseMatrix& a,
                      const MatrixView& b) {
  Matrix c(a.rows(), b.cols());
  const Index rows_per_task = 1 + (Index{1} << 16) * a.rows() / (std::ssize(a.entries) + 1);
  parallel_for(a.rows(), rows_per_task, [&](Index first, Index count) {
    MatrixSpan rows = c.middleRows(first, count);
    kernel(a, first, b, rows);
  });
  return c;
}

}  // namespace

Matrix product(const SparseMatrix& a, const MatrixView& b) {
  return on_all_threads(LABELMESH_DISPATCH(sparse_product), a, b);
}

Matrix weighted_differences(const SparseMatrix& a, const MatrixView& b) {
  return on_all_threads(LABELMESH_DISPATCH(sparse_differences), a, b);
}

}  // namespace labelmesh::math
#endif
