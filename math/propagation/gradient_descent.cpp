#include <deque>

#include "math/columns.hpp"
#include "math/propagation/solver.hpp"

namespace labelmesh::math {

Solution gradient_descent(const System& system, const Operator& products, std::optional<double> step,
                          const SolverOptions& options) {
  // In the scaled unknowns, the step along the plain gradient is 2 step × degree. Below 1, every mode contracts.
  const Vector steps =
      step ? Vector(float(2 * *step) * system.degree()) : Vector::Constant(system.degree().size(), 0.95F);
  Matrix x = options.start.size() > 0 ? options.start : Matrix::Zero(steps.size(), system.right_side().cols());

  // The slowest mode shrinks by a steady factor a round, so the changes still to come sum as a geometric series.
  constexpr Index window = 20;
  std::deque<double> changes;
  double series = 1;
  Solution solution{.error = system.right_side().isZero(0) ? 0 : INFINITY};
  const auto advance = [&](const Matrix& residual) {
    const Matrix change = steps.asDiagonal() * residual;
    x += change;
    return column_dots(change, change);
  };
  while (solution.error > options.tolerance && solution.rounds < options.max_rounds) {
    const VectorD squares = advance(products.apply(x) + system.right_side() - x);
    changes.push_back(std::sqrt(squares.sum()));
    if (std::ssize(changes) > window + 1) changes.pop_front();
    const double shrink = std::pow(changes.back() / changes.front(), 1.0 / window);
    series = 1 / std::max(1e-4, changes.back() > 0 ? 1 - shrink : 1);
    solution.error = series * relative_size(system, squares, x);
    ++solution.rounds;
    if (!(changes.back() < 1e15)) {
      solution.error = NAN;
      return solution;
    }
    if (solution.error <= options.tolerance)
      solution.error = series * relative_size(system, advance(system.residual(x, system.right_side())), x);
    options.after_round(solution.error, [&] { return x; });
  }
  solution.converged = solution.error <= options.tolerance;
  solution.scores = system.scores(std::move(x));
  return solution;
}

}  // namespace labelmesh::math
