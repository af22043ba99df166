#pragma once

#include "math/propagation/system.hpp"

namespace labelmesh::math {

struct SolverOptions {
  /// The estimated error, as a share of the scores' spread, at which they count as settled.
  double tolerance = 1e-3;
  Index max_rounds = 1000;  ///< for each set of columns
  Matrix start;             ///< an earlier iterate, or empty
  /// Called after each product with the estimated error, on the scale of `tolerance`, and a way to copy the iterate.
  std::function<void(double error, const std::function<Matrix()>& iterate)> after_round = [](double, const auto&) {};
};

struct Solution {
  Matrix scores;
  bool converged = false;
  Index rounds = 0;
  double error = 0;  ///< estimated from a residual that was computed here, not by `products`
};

/// The tolerance at which labels have settled. It is tighter on small graphs, where one row counts for more and a
/// round costs little.
double default_tolerance(Index nodes);

/// Preconditioned conjugate gradients on many columns at once. `products` multiplies by the system's graph.
Solution conjugate_gradients(const System& system, const Operator& products, const SolverOptions& options);

/// Gradient descent, X ← X − 2 step ((H − α W) X − B). Without a `step`, each node takes the largest safe one.
Solution gradient_descent(const System& system, const Operator& products, std::optional<double> step,
                          const SolverOptions& options);

/// The root mean square of the worst column of `change`, as a share of that column's spread in `iterate`.
double relative_size(const System& system, const VectorD& squared_change, const Matrix& iterate);

}  // namespace labelmesh::math
