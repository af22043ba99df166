#pragma once

#include "math/training/curvature.hpp"
#include "math/training/loss.hpp"

namespace labelmesh::math {

/// The rows that one peer learns from.
struct Examples {
  Matrix inputs;               ///< each row ends in a 1, or in a 0 if the first layer's biases are not to be learnt
  std::vector<float> targets;  ///< a value, or a class; -1 for the S3VM's rows without a label
  std::vector<float> weights;
};

/// The Jacobian of some rows' outputs by the weights, each row's taken along its row of `directions`.
Matrix jacobian(const Network& network, const Vector& weights, const MatrixView& inputs, const Matrix& directions);

/// The weighted loss of a network on a peer's examples.
class NetworkCost final : public Cost {
 public:
  /// Up to this many weights the Gauss-Newton matrix is formed; beyond, its Kronecker factors stand for it.
  static constexpr Index most_dense = 256;

  NetworkCost(Network network, Loss loss, Examples examples);
  double evaluate(const Vector& weights, Vector& gradient) override;
  Curvature& curvature(const Vector& weights) override;

 private:
  Matrix gauss_newton(const Vector& weights) const;
  void refresh_factors(const Vector& weights);

  Network network_;
  Loss loss_;
  Examples examples_;
  Examples sample_;  ///< stands for all examples where only the curvature is at stake
  std::unique_ptr<Curvature> dense_;
  KroneckerCurvature factors_;
  std::int64_t calls_ = 0;
};

}  // namespace labelmesh::math
