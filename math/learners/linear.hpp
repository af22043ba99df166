#pragma once

#include "math/learners/labelled_set.hpp"

namespace labelmesh::math {

/// Logistic regression, or ridge regression. Cross-validation chooses the penalty.
struct Linear {
  static constexpr auto name = "linear";
  static constexpr Index most_examples = 1500;
  static constexpr float sharpness = 1;

  Matrix coefficients;  ///< a row for each column of the inputs, and then the intercepts

  static Fitted<Linear> fit(const LabelledSet& examples);

  /// Minimises the loss plus `penalty` times half the squared coefficients.
  static Linear solve(const LabelledSet& examples, float penalty);

  Matrix predict(const MatrixView& rows) const;
  bool fits(Index inputs, Index outputs) const {
    return coefficients.rows() == inputs + 1 && coefficients.cols() == outputs;
  }

  static void fields(auto& self, auto&& field) { field("coefficients", self.coefficients); }
};

}  // namespace labelmesh::math
