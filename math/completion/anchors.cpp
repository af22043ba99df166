#include "math/completion/anchors.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

Matrix transposed_product(const MatrixView& a, const MatrixView& b) {
  Matrix c(a.cols(), b.cols());
  multiply_transposed(a, b, c);
  return c;
}

}  // namespace

double sample_share(Index rows, Index columns) {
  // Narrow rows are cheap, so more of them are taken.
  const Index wanted = std::max<Index>(columns > 2000 ? 4000 : 8000, 4'000'000 / columns);
  return std::min(1.0, double(wanted) / double(rows));
}

Matrix sample_rows(const Features& features, double share, std::uint64_t seed) {
  Random random(seed);
  const auto rows = sample(features.rows(), Index(std::ceil(share * double(features.rows()))), random);
  Matrix drawn(std::ssize(rows), features.columns());
  parallel_for(drawn.rows(), 512, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) features.read(rows[i], drawn.middleRows(i, 1));
  });
  return drawn;
}

MatrixD covariance_product(const MatrixView& sample, const Matrix& basis) {
  const Packed packed = Packed::of(basis);
  const auto part = [&](Index first, Index count) -> MatrixD {
    Matrix sum = Matrix::Zero(basis.rows(), basis.cols());
    // A block of rows is used twice while it is in the cache.
    constexpr Index block = 96;
    Matrix along(block, basis.cols());
    for (Index i = first; i < first + count; i += block) {
      const auto rows = sample.middleRows(i, std::min(block, first + count - i));
      multiply(rows, packed, along.topRows(rows.rows()));
      multiply_transposed(rows, along.topRows(rows.rows()), sum, Update::add);
    }
    return sum.cast<double>();
  };
  return parallel_sum(sample.rows(), 1920, part);
}

Matrix first_basis(Index columns, Index rank, std::uint64_t seed) {
  // Spare directions speed up the convergence of the last wanted ones.
  constexpr Index spare = 14;
  const Index width = (rank + spare + 15) / 16 * 16;
  if (columns <= 2 * width) return Matrix::Identity(columns, columns);
  Random random(seed);
  return gaussian(columns, width, random) / std::sqrt(float(columns));
}

int passes_needed(const Matrix& basis) { return basis.cols() == basis.rows() ? 1 : 3; }

Matrix orthonormal(const Matrix& columns) {
  return Eigen::HouseholderQR<Eigen::MatrixXf>(columns).householderQ() *
         Eigen::MatrixXf::Identity(columns.rows(), columns.cols());
}

Axes principal_axes(const Matrix& product) {
  // The left singular vectors of C Q, by way of a small eigenproblem in double precision.
  const Matrix basis = orthonormal(product);
  const Eigen::MatrixXd small = transposed_product(basis, product).cast<double>();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(small * small.transpose());
  const Matrix turn = solver.eigenvectors().rowwise().reverse().cast<float>();
  return {math::product(basis, Packed::of(turn)), solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt()};
}

Matrix rotated(const MatrixView& directions, Random& secret) {
  return product(directions, Packed::of(orthonormal(gaussian(directions.cols(), directions.cols(), secret))));
}

Matrix coordinates(const Features& features, const Scaling& scaling, const Matrix& axes) {
  const Packed packed = Packed::of(axes);
  Matrix points(features.rows(), axes.cols());
  parallel_for(features.rows(), 1920, [&](Index first, Index count) {
    Matrix block(48, features.columns());
    for (Index i = first; i < first + count; i += block.rows()) {
      auto rows = block.topRows(std::min(block.rows(), first + count - i));
      features.read(i, rows);
      scaling.apply(rows);
      multiply(rows, packed, points.middleRows(i, rows.rows()));
    }
  });
  return points;
}

}  // namespace labelmesh::math
