#include "math/training/predictor.hpp"

#include "math/training/loss.hpp"

namespace labelmesh::math {
namespace {

/// Rows up to four times the usual length count as known ground.
constexpr float known_squared_length = 16;

/// No sum can overflow below this.
constexpr float largest_input = 1e12F;

}  // namespace

Matrix NetworkMachine::outputs(const MatrixView& rows) const {
  Matrix inputs(rows.rows(), rows.cols() + 1);
  inputs << rows, Matrix::Ones(rows.rows(), 1);
  return PackedNetwork(network, weights).forward(inputs).back();
}

std::vector<Prediction> Predictor::predict(const MatrixView& rows) const {
  const Matrix bounded = rows.cwiseMax(-largest_input).cwiseMin(largest_input);
  Matrix outputs = std::visit([&](const auto& held) { return held.outputs(bounded); }, machine);
  if (!target) softmax(outputs);
  std::vector<Prediction> predictions(rows.rows());
  for (Index m = 0; m < rows.rows(); ++m) {
    auto& prediction = predictions[m];
    const float known = known_squared_length / std::max(known_squared_length, bounded.row(m).squaredNorm());
    if (target) {
      prediction.value = target->mean + target->deviation * outputs(m, 0);
      prediction.confidence = known * static_cast<float>(target->explained);
    } else {
      const float guess = 1 / static_cast<float>(outputs.cols());
      prediction.confidence = guess + known * (outputs.row(m).maxCoeff(&prediction.label) - guess);
    }
  }
  return predictions;
}

}  // namespace labelmesh::math
