#include "math/columns.hpp"
#include "math/narrow.hpp"
#include "math/propagation/solver.hpp"

namespace labelmesh::math {
namespace {

/// A product with S is rounded to about 1e-7 of its size, and a code magnifies that. The energy pᵀ(I − S) p of a
/// direction that is smooth along a long chain, or constant on a faintly linked clump, is lost below this share of
/// |p|².
constexpr double least_energy_of_products = 1e-5;

/// The state of the iteration on some columns.
class ConjugateGradients {
 public:
  ConjugateGradients(const System& system, const Operator& preconditioner, Matrix right_side, Matrix start)
      : system_(system), preconditioner_(preconditioner), right_side_(std::move(right_side)), x_(std::move(start)) {
    restart();
  }

  const Matrix& iterate() const { return x_; }
  /// NaN for good, once any number has stopped being finite.
  double error() const { return error_; }
  Index steps() const { return steps_; }

  /// A last Jacobi step is free, and exact for outlying nodes whose tiny values a code would drown.
  auto result() const { return x_ + residual_; }

  /// Goes on from a residual that is computed here. The running one drifts, and would hide a wrong product.
  void restart() {
    residual_ = x_.isZero(0) ? right_side_ : system_.residual(x_, right_side_);
    direction_ = preconditioner_.apply(residual_);
    const VectorD squares = column_dots(direction_, direction_);
    error_ = squares.allFinite() ? std::max(error_, relative_size(system_, squares, x_)) : NAN;
  }

  /// The flexible form, which takes the best step along any direction and so lets the direction be rounded.
  void step(const Operator& products) {
    if (narrow_) round_to_narrow(direction_);
    const VectorD ones = VectorD::Ones(x_.cols());
    Matrix image = products.apply(direction_);
    blend_columns(image, -ones, direction_, ones);
    VectorD energy = column_dots(direction_, image);
    const VectorD squares = column_dots(direction_, direction_);
    if (system_.has_exact_residual() && (energy.array() < least_energy_of_products * squares.array()).any()) {
      image = -system_.residual(direction_, Matrix::Zero(image.rows(), image.cols()));
      energy = column_dots(direction_, image);
    }
    const VectorD length = ratio(column_dots(direction_, residual_), energy);
    add_columns(x_, direction_, length);
    add_columns(residual_, image, -length);

    // Rounding adds noise of energy about 1e-6 |p|², which must stay well below that of the direction.
    narrow_ = (energy.array() >= 1e-4 * squares.array()).all();

    // Each of the last step and the next correction can be small by chance. And the more steps it has taken so far,
    // the more of that size are still to come.
    const Matrix correction = preconditioner_.apply(residual_);
    const VectorD moved = squares.array() * (length * std::max(1.0, double(steps_++) / 12)).array().square();
    const VectorD corrections = column_dots(correction, correction);
    const bool finite = energy.allFinite() && moved.allFinite() && corrections.allFinite();
    error_ = finite ? relative_size(system_, moved.cwiseMax(corrections), x_) : NAN;
    blend_columns(direction_, -ratio(column_dots(correction, image), energy), correction, ones);
  }

 private:
  const System& system_;
  const Operator& preconditioner_;
  Matrix right_side_;
  Matrix x_;
  Matrix residual_;
  Matrix direction_;
  bool narrow_ = false;
  double error_ = 0;
  Index steps_ = 0;
};

/// Many classes on a large graph are solved a few at a time. That takes more rounds but the same bytes, a fraction of
/// the memory, and half the time, as the matrices then fit the cache.
Index columns_at_once(Index rows) { return 16 * std::max<Index>(1, 100'000 / rows); }

}  // namespace

Solution conjugate_gradients(const System& system, const Operator& products, const SolverOptions& options) {
  const Matrix& right_side = system.right_side();
  const auto preconditioner = system.preconditioner();
  Matrix whole = options.start.size() > 0 ? options.start : Matrix::Zero(right_side.rows(), right_side.cols());
  Solution solution{.converged = true};
  for (Index first = 0, count = 0; first < whole.cols() && solution.converged; first += count) {
    count = std::min(columns_at_once(whole.rows()), whole.cols() - first);
    auto columns = whole.middleCols(first, count);
    ConjugateGradients state(system, *preconditioner, right_side.middleCols(first, count), columns);
    const auto current = [&] {
      columns = state.iterate();
      return whole;
    };
    const auto goes_on = [&] { return state.error() > options.tolerance && state.steps() < options.max_rounds; };
    for (; goes_on(); state.restart())
      while (goes_on()) {
        state.step(products);
        options.after_round(state.error(), current);
      }
    columns = state.result();
    solution = {{},
                state.error() <= options.tolerance,
                solution.rounds + state.steps(),
                std::max(state.error(), solution.error)};
  }
  solution.scores = system.scores(std::move(whole));
  return solution;
}

}  // namespace labelmesh::math
