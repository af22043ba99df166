#pragma once

#include "math/decision/decision.hpp"
#include "math/decision/held_out_totals.hpp"

namespace labelmesh::math {

/// How well the answers do on held-out labels, each class weighted by its size. A merit is the accuracy, or for
/// regression the root mean squared error.
struct Appraisal {
  Estimate overall;
  std::vector<Estimate> recall;     ///< of each class
  std::vector<Estimate> precision;  ///< the same, unless the classes are very many
  MatrixD confusion;                ///< counts of the held-out labels, or again none
  std::vector<double> merits;       ///< of each learner alone; NaN if it could not be tried
  double baseline = 0;              ///< the merit of always naming the commonest class, or the mean
};

/// For regression, errors are multiplied by `unit`, and the targets spread by `label_deviation`.
Appraisal appraise(const HeldOutTotals& totals, const Blend& blend, double unit, double label_deviation);

}  // namespace labelmesh::math
