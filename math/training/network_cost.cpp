#include "math/training/network_cost.hpp"

#include <numeric>
#include <random>

#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr Index block_rows = 192;  // a block of wide rows stays in the cache between the two passes
constexpr Index sampled_rows = 2048;

/// At most `count` rows, drawn at even steps of the cumulative weight, so that no heavy row is missed.
Examples thin_out(const Examples& all, Index count) {
  if (all.inputs.rows() <= count) return all;
  const double step = std::accumulate(all.weights.begin(), all.weights.end(), 0.0) / double(count);
  Examples sample;
  std::vector<Index> rows;
  double owed = step / 2;
  for (Index row = 0; row < all.inputs.rows(); ++row) {
    owed += all.weights[row];
    const double draws = std::floor(owed / step);
    if (!(draws >= 1)) continue;
    owed -= draws * step;
    rows.push_back(row);
    sample.targets.push_back(all.targets[row]);
    sample.weights.push_back(static_cast<float>(draws * step));
  }
  sample.inputs = all.inputs(rows, Eigen::all);
  return sample;
}

Matrix jacobian_from(const Network& network, const MatrixView& inputs, const std::vector<Matrix>& results,
                     const std::vector<Matrix>& deltas) {
  Matrix rows(inputs.rows(), network.size());
  float* out = rows.data();
  for (Index m = 0; m < inputs.rows(); ++m)
    for (Index l = 0; l < network.layers(); ++l) {
      const float* in = l == 0 ? &inputs.coeffRef(m, 0) : &results[l - 1](m, 0);
      const float* delta = &deltas[l](m, 0);
      const Index width = network.widths[l + 1];
      for (Index i = 0; i <= network.widths[l]; ++i, out += width)
        for (Index j = 0; j < width; ++j) out[j] = in[i] * delta[j];
    }
  return rows;
}

}  // namespace

Matrix jacobian(const Network& network, const Vector& weights, const MatrixView& inputs, const Matrix& directions) {
  const PackedNetwork packed(network, weights);
  const auto results = packed.forward(inputs);
  return jacobian_from(network, inputs, results, packed.backward(results, directions));
}

NetworkCost::NetworkCost(Network network, Loss loss, Examples examples)
    : network_(std::move(network)),
      loss_(std::move(loss)),
      examples_(std::move(examples)),
      sample_(thin_out(examples_, sampled_rows)),
      factors_(network_) {}

double NetworkCost::evaluate(const Vector& weights, Vector& gradient) {
  const PackedNetwork packed(network_, weights);
  const Index rows = examples_.inputs.rows();
  // The gradient, then the cost. At most 16 partial sums exist at a time.
  const MatrixD total = parallel_sum(rows, std::max(8 * block_rows, rows / 16 + 1), [&](Index begin, Index size) {
    Vector part = Vector::Zero(network_.size());
    double cost = 0;
    for (Index first = begin; first < begin + size; first += block_rows) {
      const Index count = std::min(block_rows, begin + size - first);
      const MatrixView inputs = examples_.inputs.middleRows(first, count);
      auto results = packed.forward(inputs);
      cost += loss_.differentiate(results.back(), std::span(examples_.targets).subspan(first, count),
                                  std::span(examples_.weights).subspan(first, count));
      const auto deltas = packed.backward(results, results.back());
      for (Index l = 0; l < network_.layers(); ++l)
        multiply_transposed(l == 0 ? inputs : MatrixView(results[l - 1]), deltas[l], network_.layer(part, l),
                            Update::add);
    }
    MatrixD sums(1, part.size() + 1);
    sums << part.transpose().cast<double>(), cost;
    return sums;
  });
  gradient = total.row(0).head(network_.size()).cast<float>();
  return total(0, network_.size());
}

Curvature& NetworkCost::curvature(const Vector& weights) {
  if (network_.size() <= most_dense) return *(dense_ = dense_curvature(gauss_newton(weights)));
  // The factors change slowly once the first steps are made.
  if (calls_ < 10 || calls_ % 4 == 0) refresh_factors(weights);
  ++calls_;
  return factors_;
}

Matrix NetworkCost::gauss_newton(const Vector& weights) const {
  const PackedNetwork packed(network_, weights);
  Matrix matrix = Matrix::Zero(network_.size(), network_.size());
  for (Index first = 0; first < sample_.inputs.rows(); first += block_rows) {
    const Index count = std::min(block_rows, sample_.inputs.rows() - first);
    const MatrixView inputs = sample_.inputs.middleRows(first, count);
    const auto results = packed.forward(inputs);
    for (Index part = 0; part < network_.outputs(); ++part) {
      Matrix only_part = Matrix::Zero(count, network_.outputs());
      only_part.col(part).setOnes();
      const Matrix root = loss_.curvature_root(results.back(), std::span(sample_.targets).subspan(first, count),
                                               std::span(sample_.weights).subspan(first, count), std::move(only_part));
      const Matrix rows = jacobian_from(network_, inputs, results, packed.backward(results, root));
      multiply_transposed(rows, rows, matrix, Update::add);
    }
  }
  return matrix;
}

void NetworkCost::refresh_factors(const Vector& weights) {
  const PackedNetwork packed(network_, weights);
  const auto results = packed.forward(sample_.inputs);
  // Sums of the parts with random signs have, on average, the second moment of all parts, for one backward pass.
  Matrix signs(sample_.inputs.rows(), network_.outputs());
  std::minstd_rand random(1);
  for (float& sign : signs.reshaped()) sign = random() & 1024 ? 1.0F : -1.0F;
  const auto deltas = packed.backward(
      results, loss_.curvature_root(results.back(), sample_.targets, sample_.weights, std::move(signs)));
  const Eigen::Map<const Vector> row_weights(sample_.weights.data(), std::ssize(sample_.weights));
  const Vector shares = (row_weights / std::max(row_weights.sum(), 1e-30F)).cwiseSqrt();
  for (Index l = 0; l < network_.layers(); ++l) {
    if (l > 0 || calls_ == 0)
      factors_.blocks[l].inputs = Spectrum::of(Matrix(shares.asDiagonal() * (l > 0 ? results[l - 1] : sample_.inputs)));
    factors_.blocks[l].sums = Spectrum::of(deltas[l]);
  }
}

}  // namespace labelmesh::math
