#include "math/learners/inverse.hpp"

#include <Eigen/Cholesky>

#include "math/kernels/product.hpp"

namespace labelmesh::math {
namespace {

/// L⁻¹, where L Lᵀ is the matrix. By halves, so that nearly all the work is in products, which use the widest vectors.
Matrix inverse_root(const MatrixView& matrix) {
  const Index size = matrix.rows();
  if (size <= 16) {
    Eigen::MatrixXf root = Eigen::MatrixXf::Identity(size, size);
    Eigen::LLT<Eigen::MatrixXf>(matrix).matrixL().solveInPlace(root);
    return root;
  }
  const Index top = (size / 2 + 15) / 16 * 16;
  const Index rest = size - top;
  Matrix root = Matrix::Zero(size, size);
  const Matrix first = inverse_root(matrix.topLeftCorner(top, top));
  Matrix below(rest, top);
  multiply(matrix.bottomLeftCorner(rest, top), Packed::of_transposed(first), below);
  Matrix complement = matrix.bottomRightCorner(rest, rest);
  multiply(Matrix(-below), Packed::of_transposed(below), complement, Update::add);
  const Matrix second = inverse_root(complement);
  Matrix carried(rest, top);
  multiply(below, Packed::of(Matrix(-first)), carried);
  multiply(second, Packed::of(carried), root.bottomLeftCorner(rest, top));
  root.topLeftCorner(top, top) = first;
  root.bottomRightCorner(rest, rest) = second;
  return root;
}

}  // namespace

Matrix positive_inverse(const Matrix& matrix) {
  const Matrix root = inverse_root(matrix);
  Matrix inverse(matrix.rows(), matrix.cols());
  multiply_transposed(root, root, inverse);
  return inverse;
}

}  // namespace labelmesh::math
