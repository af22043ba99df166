#pragma once

#include "math/narrow.hpp"
#include "math/sparse.hpp"

/// Matrix products on the widest vector instructions that the processor has. Each runs on the calling thread.
namespace labelmesh::math {

/// A vector of these holds numbers at addresses that suit the widest instructions.
struct alignas(64) CacheLine {
  static constexpr std::size_t size = 16;
  static constexpr std::size_t needed_for(std::size_t numbers) { return numbers / size + 1; }
  float values[size];
};

/// The right factor of a product, laid out for the kernel. Pack it once to use it many times.
class Packed {
 public:
  Packed() = default;
  static Packed of(const MatrixView& b);
  static Packed of_transposed(const MatrixView& b);

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }

  /// Panels of a few vectors' width follow each other, each row by row, padded with zeros.
  const float* panels() const;

 private:
  Packed(const float* b, Index rows, Index columns, Index row_step, Index column_step);

  Index rows_ = 0;
  Index columns_ = 0;
  std::vector<CacheLine> lines_;
};

enum class Update { assign, add };

/// c = a b, or c += a b.
void multiply(const MatrixView& a, const Packed& b, MatrixSpan c, Update update = Update::assign);

/// c = aᵀ b, or c += aᵀ b.
void multiply_transposed(const MatrixView& a, const MatrixView& b, MatrixSpan c, Update update = Update::assign);

/// c += a bᵀ by dot products: for a large `a` and only a few rows in `b`, it runs at the speed of memory.
void add_dot_products(const MatrixView& a, const MatrixView& b, MatrixSpan c);

/// c = rows `first`, `first` + 1, ... of a, times b.
void multiply(const SparseMatrix& a, Index first, const MatrixView& b, MatrixSpan c);

/// c = a b. It reads whole vectors, so `narrow_padding` numbers must follow the last row that `a` uses.
void multiply_narrow(const SparseMatrix& a, const NarrowMatrix& b, MatrixSpan c);
inline constexpr Index narrow_padding = 16;

/// a b, on all threads.
Matrix product(const MatrixView& a, const Packed& b);
Matrix product(const SparseMatrix& a, const MatrixView& b);

/// Row i is Σⱼ aᵢⱼ (bⱼ − bᵢ). Where b is smooth, this keeps the digits that a b − Diag(a 1) b would cancel.
Matrix weighted_differences(const SparseMatrix& a, const MatrixView& b);

}  // namespace labelmesh::math
