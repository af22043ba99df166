#include "math/columns.hpp"

#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// A row is too short to fill vectors, so the loops run over 16 rows at a time, with the coefficients repeated.
constexpr Index rows_at_once = 16;

Index sweep_grain(const Matrix& matrix) {
  return std::max<Index>(1, 8192 / std::max<Index>(1, matrix.cols())) * rows_at_once;
}

/// Calls `step(offset, length)` for the runs of numbers that make up the given rows.
template <class Step>
void sweep(Index first, Index count, Index columns, Step&& step) {
  const Index end = (first + count) * columns;
  for (Index at = first * columns; at < end; at += rows_at_once * columns)
    step(at, std::min(rows_at_once * columns, end - at));
}

auto run(const Matrix& matrix, Index at, Index length) { return Eigen::ArrayXf::Map(matrix.data() + at, length); }

}  // namespace

VectorD column_dots(const Matrix& a, const Matrix& b) {
  const auto part = [&](Index first, Index count) -> MatrixD {
    Matrix sums = Matrix::Zero(rows_at_once, a.cols());
    sweep(first, count, a.cols(), [&](Index at, Index length) {
      Eigen::ArrayXf::Map(sums.data(), length) += run(a, at, length) * run(b, at, length);
    });
    return sums.cast<double>().colwise().sum();
  };
  return parallel_sum(a.rows(), sweep_grain(a), part).transpose();
}

void blend_columns(Matrix& y, const VectorD& keep, const Matrix& x, const VectorD& add) {
  const Eigen::ArrayXf keeps = keep.cast<float>().replicate(rows_at_once, 1);
  const Eigen::ArrayXf adds = add.cast<float>().replicate(rows_at_once, 1);
  parallel_for(y.rows(), sweep_grain(y), [&](Index first, Index count) {
    sweep(first, count, y.cols(), [&](Index at, Index length) {
      Eigen::ArrayXf::Map(y.data() + at, length) =
          run(y, at, length) * keeps.head(length) + run(x, at, length) * adds.head(length);
    });
  });
}

void add_columns(Matrix& y, const Matrix& x, const VectorD& add) { blend_columns(y, VectorD::Ones(y.cols()), x, add); }

Matrix gather_rows(const MatrixView& from, std::span<const RowId> rows) {
  Matrix gathered(std::ssize(rows), from.cols());
  parallel_for(gathered.rows(), sweep_grain(gathered), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) gathered.row(i) = from.row(rows[i]);
  });
  return gathered;
}

}  // namespace labelmesh::math
