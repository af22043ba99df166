#pragma once

#include <optional>
#include <variant>

#include "math/training/laprls.hpp"
#include "math/training/network.hpp"

namespace labelmesh::math {

struct NetworkMachine {
  Network network;
  Vector weights;

  Matrix outputs(const MatrixView& rows) const;
};

struct Prediction {
  std::int32_t label = 0;  ///< classification
  double value = 0;        ///< regression
  float confidence = 0;
};

/// How the outputs of a regression become values.
struct TargetScale {
  double mean = 0;
  double deviation = 1;
  double explained = 0;  ///< the share of the training targets' variance that the model accounts for
};

/// A trained model, for scaled rows. Without a target scale, the softmax of its outputs gives each class's chance.
struct Predictor {
  std::variant<NetworkMachine, KernelMachine> machine;
  std::optional<TargetScale> target;

  /// Far from the training rows, whose mean squared length is 1, the confidence falls to that of a guess.
  std::vector<Prediction> predict(const MatrixView& rows) const;
};

}  // namespace labelmesh::math
