#include "math/training/curvature.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "math/random.hpp"

namespace labelmesh::math {
namespace {

constexpr Index spectrum_rank = 96;

class DenseCurvature final : public Curvature {
 public:
  explicit DenseCurvature(Matrix matrix) : matrix_(std::move(matrix)) {}
  float mean() const override { return matrix_.diagonal().mean(); }

  Vector solve(const Vector& v, float shift) override {
    if (shift != shift_) {
      shift_ = shift;
      Eigen::MatrixXf shifted = matrix_.transpose();
      // The relative part keeps the matrix definite in spite of rounding.
      shifted.diagonal().array() = shifted.diagonal().array() * (1 + 1e-4F) + shift;
      factor_.compute(shifted);
    }
    return factor_.solve(v);
  }

 private:
  Matrix matrix_;
  float shift_ = -1;
  Eigen::LLT<Eigen::MatrixXf> factor_;
};

Matrix times(const MatrixView& a, const Packed& b) {
  Matrix c(a.rows(), b.columns());
  multiply(a, b, c);
  return c;
}

Matrix transposed_times(const MatrixView& a, const MatrixView& b) {
  Matrix c(a.cols(), b.cols());
  multiply_transposed(a, b, c);
  return c;
}

Spectrum whole_spectrum(const MatrixView& rows) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(transposed_times(rows, rows).cast<double>());
  return {solver.eigenvectors().cast<float>(), solver.eigenvalues().cast<float>().cwiseMax(0.0F)};
}

/// Orthonormal columns that span those of `basis`, without the directions that are lost in rounding.
Matrix orthonormal_span(const Matrix& basis) {
  // Cholesky QR is many times quicker than eigenvectors, and does where no direction is lost.
  const Eigen::LLT<Eigen::MatrixXd> factor(transposed_times(basis, basis).cast<double>());
  if (factor.info() == Eigen::Success && factor.rcond() > 1e-6) {
    const Eigen::MatrixXd inverse = factor.matrixU().solve(Eigen::MatrixXd::Identity(basis.cols(), basis.cols()));
    return times(basis, Packed::of(Matrix(inverse.cast<float>())));
  }
  const Spectrum gram = whole_spectrum(basis);
  const Index kept = (gram.values.array() > 1e-6F * gram.values.maxCoeff()).count();
  return times(basis, Packed::of(Matrix(gram.vectors.rightCols(kept) *
                                        gram.values.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal())));
}

/// (S + shift)⁻¹ v.
Matrix solve_shifted(const Spectrum& s, float shift, const MatrixView& v) {
  const float across = s.is_whole() ? 0 : 1 / (s.rest + shift);
  const Matrix along =
      ((s.values.array() + shift).inverse() - across).matrix().asDiagonal() * transposed_times(s.vectors, v);
  Matrix result = across * v;
  multiply(s.vectors, Packed::of(along), result, Update::add);
  return result;
}

}  // namespace

std::unique_ptr<Curvature> dense_curvature(Matrix matrix) {
  return std::make_unique<DenseCurvature>(std::move(matrix));
}

Spectrum Spectrum::of(const MatrixView& rows) {
  if (rows.cols() <= spectrum_rank) return whole_spectrum(rows);
  const float trace = rows.squaredNorm();
  if (!(trace > 0) || !std::isfinite(trace)) return {Matrix::Identity(rows.cols(), 1), Vector::Zero(1)};
  Random random(1);
  Matrix basis = gaussian(rows.cols(), spectrum_rank, random);
  for (int pass = 0; pass < 3; ++pass)
    basis = orthonormal_span(transposed_times(rows, orthonormal_span(times(rows, Packed::of(basis)))));
  basis = orthonormal_span(basis);
  Spectrum spectrum = whole_spectrum(times(rows, Packed::of(basis)));
  spectrum.vectors = times(basis, Packed::of(spectrum.vectors));
  // The smallest value found is about the largest of those left out, so no step across the vectors is too long.
  spectrum.rest = std::clamp(trace - spectrum.values.sum(), 0.0F, spectrum.values.minCoeff());
  return spectrum;
}

Vector KroneckerCurvature::solve(const Vector& v, float shift) {
  Vector solution(v.size());
  for (Index l = 0; l < network_.layers(); ++l) {
    const auto& [inputs, sums] = blocks[l];
    // The shift is split between the factors. That damps most where the inputs vary most, and there the curvature
    // that linearising leaves out is largest too.
    const float balance = std::sqrt((inputs.mean() + 1e-12F) / (sums.mean() + 1e-3F * shift + 1e-12F));
    const Matrix half = solve_shifted(inputs, std::sqrt(shift) * balance, network_.layer(v, l)).transpose();
    network_.layer(solution, l) = solve_shifted(sums, std::sqrt(shift) / balance, half).transpose();
  }
  return solution;
}

float KroneckerCurvature::mean() const {
  float trace = 0;
  for (const auto& block : blocks) trace += block.inputs.trace() * block.sums.trace();
  return trace / static_cast<float>(network_.size());
}

}  // namespace labelmesh::math
