#include "math/coding/encodable.hpp"

namespace labelmesh::math {

SparseMatrix Encodable::premultiplied(const SparseMatrix& u) const {
  Matrix columns = Matrix::Zero(size(), u.rows());
  for (Index i = 0; i < u.rows(); ++i)
    for (const Entry& entry : u.row(i)) columns(entry.column, i) += entry.value;
  const Matrix images = apply(columns);
  SparseMatrix result;
  for (const auto image : images.colwise()) result.add_row(image);
  return result;
}

}  // namespace labelmesh::math
