#include "math/training/network.hpp"

#include "math/random.hpp"

namespace labelmesh::math {

Index Network::offset(Index layer) const {
  Index total = 0;
  for (Index l = 0; l < layer; ++l) total += (widths[l] + 1) * widths[l + 1];
  return total;
}

Eigen::Map<const Matrix> Network::layer(const Vector& weights, Index layer) const {
  return {weights.data() + offset(layer), widths[layer] + 1, widths[layer + 1]};
}

Eigen::Map<Matrix> Network::layer(Vector& weights, Index layer) const {
  return {weights.data() + offset(layer), widths[layer] + 1, widths[layer + 1]};
}

Vector Network::start(std::uint64_t seed) const {
  Vector weights = Vector::Zero(size());
  if (layers() == 1) return weights;
  Random random(seed);
  for (Index l = 0; l < layers(); ++l)
    layer(weights, l) = gaussian(widths[l] + 1, widths[l + 1], random) * (0.5F / std::sqrt(float(widths[l] + 1)));
  return weights;
}

PackedNetwork::PackedNetwork(const Network& network, const Vector& weights) {
  for (Index l = 0; l < network.layers(); ++l) {
    const auto layer = network.layer(weights, l);
    layers_.push_back(Packed::of(layer));
    transposed_.push_back(l > 0 ? Packed::of_transposed(layer.topRows(layer.rows() - 1)) : Packed());
  }
}

std::vector<Matrix> PackedNetwork::forward(const MatrixView& inputs) const {
  std::vector<Matrix> results(layers_.size());
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    const bool hidden = l + 1 < layers_.size();
    const Index width = layers_[l].columns();
    Matrix& result = results[l];
    result.setZero(inputs.rows(), width + (hidden ? 1 : 0));
    multiply(l == 0 ? inputs : MatrixView(results[l - 1]), layers_[l], result.leftCols(width));
    if (!hidden) break;
    result = result.array().tanh();
    result.col(width).setOnes();
  }
  return results;
}

std::vector<Matrix> PackedNetwork::backward(const std::vector<Matrix>& results, Matrix by_outputs) const {
  std::vector<Matrix> deltas(layers_.size());
  deltas.back() = std::move(by_outputs);
  for (std::size_t l = layers_.size() - 1; l > 0; --l) {
    Matrix& delta = deltas[l - 1];
    delta.resize(deltas[l].rows(), transposed_[l].columns());
    multiply(deltas[l], transposed_[l], delta);
    delta.array() *= 1 - results[l - 1].leftCols(delta.cols()).array().square();
  }
  return deltas;
}

}  // namespace labelmesh::math
