#pragma once

#include "math/kernels/product.hpp"

namespace labelmesh::math {

/// The shape of a multilayer perceptron with tanh between its layers. Its weights lie in one vector: layer after
/// layer, each a matrix with a row for each input and a last row of biases.
struct Network {
  std::vector<Index> widths;  ///< the inputs, each hidden layer, the outputs

  Index layers() const { return std::ssize(widths) - 1; }
  Index outputs() const { return widths.back(); }
  Index size() const { return offset(layers()); }
  Index offset(Index layer) const;

  Eigen::Map<const Matrix> layer(const Vector& weights, Index layer) const;
  Eigen::Map<Matrix> layer(Vector& weights, Index layer) const;

  /// Small random weights that depend only on the seed; zeros if there is no hidden layer.
  Vector start(std::uint64_t seed) const;
};

/// A network with its weights laid out for the product kernels.
class PackedNetwork {
 public:
  PackedNetwork(const Network& network, const Vector& weights);

  /// What each layer puts out for these rows. Each row of `inputs`, and of a hidden layer's result, ends in a 1 that
  /// takes the biases.
  std::vector<Matrix> forward(const MatrixView& inputs) const;

  /// Takes derivatives by the outputs back to derivatives by each layer's sums, before its tanh.
  std::vector<Matrix> backward(const std::vector<Matrix>& results, Matrix by_outputs) const;

 private:
  std::vector<Packed> layers_;
  std::vector<Packed> transposed_;  ///< without the biases; empty for the first layer
};

}  // namespace labelmesh::math
