#pragma once

#include "math/types.hpp"

/// Task times, and how long it takes until k of n tasks are done.
namespace labelmesh::math {

/// P(T ≤ t) = 1 − exp(−(t − shift) / excess). In units of the shift, that is 1 − exp(−μ (t − 1)).
struct ShiftedExponential {
  double shift = 0;
  double excess = 0;  ///< the mean time beyond the shift

  double mu() const { return shift / excess; }

  /// P(T > t).
  double tail(double t) const;

  /// The expected k-th smallest of n times.
  double kth_of(Index k, Index n) const;
};

/// The maximum-likelihood fit to at least one time.
ShiftedExponential fit_shifted_exponential(std::span<const double> times);

/// k*/n = 1 + 1 / W₋₁(−exp(−μ − 1)), which minimises the expected round time when a task's time goes with 1 / k.
double best_code_rate(double mu);

/// That rate as a whole k from 1 to n.
Index best_k(const ShiftedExponential& model, Index n);

/// The expected k-th smallest of n draws from the measured times themselves. Unlike the fit, it does justice to rare
/// long delays.
double measured_kth_of(std::vector<double> times, Index k, Index n);

}  // namespace labelmesh::math
