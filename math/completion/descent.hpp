#pragma once

#include <optional>

#include "math/completion/stress.hpp"

/// Completion by descent: Algorithm 1 of the paper. Each round takes one product with T.
namespace labelmesh::math {

/// How many steps L-BFGS remembers, each as two matrices the size of V.
inline constexpr std::size_t descent_history = 4;

struct DescentOptions {
  Index max_rounds = 30;       ///< at least 1
  std::optional<double> step;  ///< V ← V − step (WV − TV); without it, L-BFGS
  double tolerance = 1e-3;     ///< L-BFGS stops once a round takes less than this share off the objective
  /// Called after each product with the places, in the unit of the stress, and their misfit.
  std::function<void(const Matrix& places, double misfit)> after_round = [](const Matrix&, double) {};
};

struct DescentSummary {
  enum class Stop : std::uint8_t { settled, out_of_rounds, diverged };
  Stop stop = Stop::out_of_rounds;
  Index rounds = 0;
  double first_misfit = 0;
  double misfit = 0;
};

/// Improves `places`, which are in the unit of the sites' distances. `products` multiplies by the stress's T.
DescentSummary descend(const Stress& stress, const Operator& products, const DescentOptions& options, Matrix& places);

}  // namespace labelmesh::math
