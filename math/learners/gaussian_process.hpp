#pragma once

#include "math/learners/labelled_set.hpp"

namespace labelmesh::math {

/// Gaussian-process regression on the targets, with a Matérn kernel. Each column has a length scale of its own, which
/// the marginal likelihood sets, so that idle columns fade (automatic relevance determination).
struct GaussianProcess {
  static constexpr auto name = "kernel";
  static constexpr Index most_examples = 500;
  static constexpr float sharpness = 1;

  Matrix scales;        ///< one row: the inverse length scale of each column
  Matrix centres;       ///< the examples, scaled
  Matrix coefficients;  ///< a row for each centre
  Matrix mean;          ///< one row: the mean target

  static Fitted<GaussianProcess> fit(const LabelledSet& examples);

  Matrix predict(const MatrixView& rows) const;
  bool fits(Index inputs, Index outputs) const;

  static void fields(auto& self, auto&& field) {
    field("scales", self.scales);
    field("centres", self.centres);
    field("coefficients", self.coefficients);
    field("mean", self.mean);
  }
};

}  // namespace labelmesh::math
