#include "math/training/predictor.hpp"

#include "math/training/loss.hpp"

namespace labelmesh::math {
namespace {

/// Rows up to four times the usual length count as familiar ground.
constexpr float familiar_squared_length = 16;

/// No sum can overflow below this.
constexpr float largest_input = 1e12F;

}  // namespace

Matrix NetworkMachine::outputs(const MatrixView& rows) const {
  Matrix inputs(rows.rows(), rows.cols() + 1);
  inputs << rows, Matrix::Ones(rows.rows(), 1);
  return PackedNetwork(network, weights).forward(inputs).back();
}

Matrix Predictor::outputs(const MatrixView& rows) const {
  const Matrix bounded = rows.cwiseMax(-largest_input).cwiseMin(largest_input);
  return std::visit([&](const auto& held) { return held.outputs(bounded); }, machine);
}

Vector Predictor::reliance() const {
  if (const auto* kernel = std::get_if<KernelMachine>(&machine)) return kernel->projection.rowwise().squaredNorm();
  const auto& [network, weights] = std::get<NetworkMachine>(machine);
  return network.layer(weights, 0).topRows(network.widths.front()).rowwise().squaredNorm();
}

std::vector<Prediction> Predictor::interpret(const MatrixView& rows, Matrix scores, const Vector& known,
                                             float heat) const {
  const auto known_of = [&](Index m) { return known.size() > 0 ? known[m] : 1; };
  if (!target) {
    scores /= heat;
    // A score is a sum over the cells, so those that are there hold the root of their fraction of its spread.
    const Eigen::RowVectorXf prior = class_shares.array().log();
    for (Index m = 0; m < rows.rows() && prior.size() > 0; ++m)
      if (known_of(m) < 1) scores.row(m) = prior + std::sqrt(known_of(m)) * (scores.row(m) - prior);
    softmax(scores);
  }
  std::vector<Prediction> predictions(rows.rows());
  for (Index m = 0; m < rows.rows(); ++m) {
    auto& prediction = predictions[m];
    const float familiar = familiar_squared_length / std::max(familiar_squared_length, rows.row(m).squaredNorm());
    if (target) {
      prediction.value = target->mean + target->deviation * scores(m, 0);
      prediction.confidence = familiar * known_of(m) * static_cast<float>(target->explained);
    } else {
      const float guess = 1 / static_cast<float>(scores.cols());
      prediction.confidence = guess + familiar * (scores.row(m).maxCoeff(&prediction.label) - guess);
    }
  }
  return predictions;
}

}  // namespace labelmesh::math
