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
  double explained = 0;  ///< the share of the targets' variance that the model accounts for
};

/// A trained model, for scaled rows. Without a target scale, the softmax of its outputs gives each class's chance.
struct Predictor {
  std::variant<NetworkMachine, KernelMachine> machine;
  std::optional<TargetScale> target;
  float temperature = 1;  ///< divides the outputs before the softmax
  Vector class_shares;    ///< among the labels that it learnt from; empty if they are not known

  Matrix outputs(const MatrixView& rows) const;

  /// How much the model rests on each feature: the squared length of the weights that leave it.
  Vector reliance() const;

  /// `known` is the fraction of that reliance for which each row has cells, or empty if all are whole. As it falls to
  /// 0, the chances go to the classes' shares. Far from the training rows, whose mean squared length is 1, the
  /// confidence falls to that of a guess.
  std::vector<Prediction> predict(const MatrixView& rows, const Vector& known = {}) const {
    return interpret(rows, outputs(rows), known, temperature);
  }

  /// The same from the rows' `scores`, which are their outputs, at any temperature.
  std::vector<Prediction> interpret(const MatrixView& rows, Matrix scores, const Vector& known, float heat) const;
};

}  // namespace labelmesh::math
