#include "math/training/laprls.hpp"

#include <numeric>

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"
#include "math/random.hpp"

namespace labelmesh::math {
namespace {

constexpr Index distance_rows = 96;
constexpr Index landmark_step = 10;

/// Squared distances to a fixed set of points.
class DistancesTo {
 public:
  explicit DistancesTo(const MatrixView& points)
      : packed_(Packed::of_transposed(points)), norms_(points.rowwise().squaredNorm()) {}

  void fill(const MatrixView& rows, MatrixSpan out) const {
    multiply(rows, packed_, out);
    for (Index i = 0; i < rows.rows(); ++i)
      out.row(i) = (norms_.transpose().array() + rows.row(i).squaredNorm() - 2 * out.row(i).array()).max(0.0F);
  }

  Matrix from(const MatrixView& rows) const {
    Matrix out(rows.rows(), norms_.size());
    parallel_for(rows.rows(), distance_rows,
                 [&](Index first, Index count) { fill(rows.middleRows(first, count), out.middleRows(first, count)); });
    return out;
  }

 private:
  Packed packed_;
  Vector norms_;
};

void to_kernel(MatrixSpan distances, float width) { distances = (distances.array() / -width).max(-60.0F).exp(); }

/// For each row the nearest other rows, with their distances, the furthest last.
std::vector<std::vector<Entry>> nearest_rows(const Matrix& distances, Index count) {
  std::vector<std::vector<Entry>> nearest(distances.rows());
  parallel_for(distances.rows(), distance_rows, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i)
      for (Index j = 0; j < distances.cols(); ++j) {
        auto& list = nearest[i];
        const float distance = distances(i, j);
        if (j == i || (std::ssize(list) == count && distance >= list.back().value)) continue;
        list.insert(std::ranges::upper_bound(list, distance, {}, &Entry::value), {RowId(j), distance});
        if (std::ssize(list) > count) list.pop_back();
      }
  });
  return nearest;
}

/// J + γ_I L, where two rows are joined with weight 1/2 for each that counts the other among its nearest.
SparseMatrix penalty_matrix(const std::vector<std::vector<Entry>>& nearest, const Vector& labelled, float intrinsic) {
  std::vector<std::vector<RowId>> joined(nearest.size());
  for (RowId i = 0; i < nearest.size(); ++i)
    for (const auto& entry : nearest[i]) {
      joined[i].push_back(entry.column);
      joined[entry.column].push_back(i);
    }
  SparseMatrix matrix;
  for (RowId i = 0; i < joined.size(); ++i) {
    matrix.entries.push_back({i, labelled[i] + intrinsic});
    for (const RowId j : joined[i])
      matrix.entries.push_back({j, -intrinsic / std::sqrt(float(joined[i].size() * joined[j].size()))});
    matrix.end_row();
  }
  return matrix;
}

Matrix kernel_times(const Matrix& kernel, const Matrix& x) {
  const Matrix columns = x.transpose();
  Matrix result = Matrix::Zero(x.rows(), x.cols());
  parallel_for(x.rows(), 8 * distance_rows, [&](Index first, Index count) {
    add_dot_products(kernel.middleRows(first, count), columns, result.middleRows(first, count));
  });
  return result;
}

}  // namespace

Matrix random_projection(Index features, Index rank, std::uint64_t seed) {
  Random random(seed);
  MatrixD axes = gaussian(rank, features, random).cast<double>();
  for (Index i = 0; i < rank; ++i) {
    axes.row(i) -= (axes.topRows(i) * axes.row(i).transpose()).transpose() * axes.topRows(i);
    axes.row(i).normalize();
  }
  return (axes.transpose() * std::sqrt(double(features) / double(rank))).cast<float>();
}

DistanceCost::DistanceCost(const MatrixView& own, const Matrix& projected, Index first)
    : rank_(projected.cols()), seen_(own.rows()) {
  std::iota(seen_.begin(), seen_.end(), first);
  for (Index row = 0; row < projected.rows(); row += landmark_step)
    if (row < first || row >= first + own.rows()) seen_.push_back(row);
  distances_ = DistancesTo(Matrix(projected(seen_, Eigen::all))).from(projected.middleRows(first, own.rows()));
  distances_.leftCols(own.rows()) = DistancesTo(own).from(own);
}

double DistanceCost::evaluate(const Vector& weights, Vector& gradient) {
  const Eigen::Map<const Matrix> all(weights.data(), weights.size() / rank_, rank_);
  const Matrix seen = all(seen_, Eigen::all);
  const Index own = distances_.rows();
  // With E the errors of the squared distances, the cost is |E|²/4, and a pair pulls on each end with E (a − b).
  const Matrix errors = DistancesTo(seen).from(seen.topRows(own)) - distances_;
  Matrix pulls(seen.rows(), rank_);
  multiply_transposed(errors, seen.topRows(own), pulls);
  pulls = (Eigen::RowVectorXf::Ones(own) * errors).asDiagonal() * seen - pulls;
  pulls.topRows(own) += errors.rowwise().sum().asDiagonal() * seen.topRows(own) - product(errors, Packed::of(seen));
  gradient.setZero(weights.size());
  Eigen::Map<Matrix>(gradient.data(), all.rows(), rank_)(seen_, Eigen::all) = pulls;
  return errors.rowwise().squaredNorm().cast<double>().sum() / 4;
}

double MeanCost::evaluate(const Vector& weights, Vector& gradient) {
  gradient = weights - target_;
  return gradient.cast<double>().squaredNorm() / 2;
}

Matrix KernelMachine::outputs(const MatrixView& rows) const {
  const Matrix points = product(rows, Packed::of(projection));
  const DistancesTo to_centres(centres);
  const Packed packed = Packed::of(coefficients);
  Matrix result(rows.rows(), coefficients.cols());
  parallel_for(rows.rows(), distance_rows, [&](Index first, Index count) {
    Matrix kernel(count, centres.rows());
    to_centres.fill(points.middleRows(first, count), kernel);
    to_kernel(kernel, width);
    multiply(kernel, packed, result.middleRows(first, count));
  });
  return result;
}

LapRlsSolution solve_laprls(const Matrix& points, const Vector& labelled, const Matrix& targets,
                            const LapRlsOptions& options) {
  Matrix kernel = DistancesTo(points).from(points);
  const auto nearest = nearest_rows(kernel, options.neighbours);
  std::vector<float> reaches;
  for (const auto& list : nearest)
    if (!list.empty() && list.back().value > 1e-5F) reaches.push_back(list.back().value);
  std::ranges::sort(reaches);
  LapRlsSolution solution{Matrix::Zero(targets.rows(), targets.cols()),
                          reaches.empty() ? 1 : reaches[reaches.size() / 2]};
  parallel_for(kernel.rows(), distance_rows,
               [&](Index first, Index count) { to_kernel(kernel.middleRows(first, count), solution.width); });
  const SparseMatrix penalty = penalty_matrix(nearest, labelled, options.intrinsic);

  // The matrix is symmetric in the inner product aᵀ K b, so conjugate gradients need one product with K a step.
  const auto dot = [](const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).cast<double>().sum(); };
  Matrix residual = targets;
  Matrix direction = residual;
  Matrix kernel_direction = kernel_times(kernel, residual);
  double size = dot(residual, kernel_direction);
  const double goal = 1e-6 * size;
  for (int pass = 0; pass < 2000 && size > goal; ++pass) {
    const Matrix image = product(penalty, kernel_direction) + options.ambient * direction;
    const auto step = static_cast<float>(size / dot(kernel_direction, image));
    solution.coefficients += step * direction;
    residual -= step * image;
    const Matrix kernel_residual = kernel_times(kernel, residual);
    const double next_size = dot(residual, kernel_residual);
    const auto keep = static_cast<float>(next_size / size);
    size = next_size;
    direction = residual + keep * direction;
    kernel_direction = kernel_residual + keep * kernel_direction;
  }
  solution.converged = size <= goal;
  return solution;
}

}  // namespace labelmesh::math
