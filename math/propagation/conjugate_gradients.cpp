#include "math/columns.hpp"
#include "math/narrow.hpp"
#include "math/propagation/solver.hpp"

namespace labelmesh::math {
namespace {

/// a / b, and 0 for a column that has nothing left to do.
VectorD ratio(const VectorD& a, const VectorD& b) { return (b.array() > 0).select(a.array() / b.array(), 0); }

class ConjugateGradients {
 public:
  ConjugateGradients(const System& system, const Operator& products, const SolverOptions& options)
      : system_(system), products_(products), options_(options), preconditioner_(system.preconditioner()) {}

  Solution solve() {
    const bool resumed = options_.start.size() > 0;
    x_ = resumed ? options_.start : Matrix::Zero(system_.right_side().rows(), system_.right_side().cols());
    restart(resumed ? system_.residual(x_) : system_.right_side());
    // The running residual drifts with rounding, and would hide a wrong product. Only a fresh one ends the solve.
    while (!(error_ <= options_.tolerance) && rounds_ < options_.max_rounds) {
      do step();
      while (error_ > options_.tolerance && rounds_ < options_.max_rounds);
      restart(system_.residual(x_));
    }
    // A last Jacobi step is free, and exact for outlying nodes whose tiny values a code would drown.
    x_ += residual_;
    return {system_.scores(std::move(x_)), error_ <= options_.tolerance, rounds_, error_};
  }

 private:
  Matrix preconditioned() const { return preconditioner_ ? preconditioner_->apply(residual_) : residual_; }

  void restart(Matrix residual) {
    residual_ = std::move(residual);
    direction_ = preconditioned();
    // A fresh residual has rounding errors of its own, which the preconditioner magnifies on a long thin graph.
    constexpr double allowance = 4;
    error_ = std::max(relative_size(system_, column_dots(direction_, direction_), x_) / allowance, error_);
  }

  /// The flexible form, which takes the best step along any direction and so lets the direction be rounded.
  void step() {
    if (narrow_) round_to_narrow(direction_);
    const VectorD ones = VectorD::Ones(x_.cols());
    Matrix image = products_.apply(direction_);
    blend_columns(image, -ones, direction_, ones);
    const VectorD energy = column_dots(direction_, image);
    const VectorD length = ratio(column_dots(direction_, residual_), energy);
    add_columns(x_, direction_, length);
    add_columns(residual_, image, -length);

    // Rounding adds noise of energy about 1e-6 |p|², which must stay well below that of the direction.
    const VectorD squares = column_dots(direction_, direction_);
    narrow_ = (energy.array() >= 1e-4 * squares.array()).all();

    // Each of the last step and the next correction can be small by chance. And the more rounds it has taken so far,
    // the more steps of that size are still to come.
    const Matrix correction = preconditioned();
    const VectorD moved = squares.array() * (length * std::max(1.0, double(rounds_) / 12)).array().square();
    error_ = relative_size(system_, moved.cwiseMax(column_dots(correction, correction)), x_);
    blend_columns(direction_, -ratio(column_dots(correction, image), energy), correction, ones);
    ++rounds_;
    options_.after_round(x_, error_);
  }

  const System& system_;
  const Operator& products_;
  const SolverOptions& options_;
  std::unique_ptr<Operator> preconditioner_;
  Matrix x_;
  Matrix residual_;
  Matrix direction_;
  bool narrow_ = false;
  double error_ = 0;
  Index rounds_ = 0;
};

}  // namespace

Solution conjugate_gradients(const System& system, const Operator& products, const SolverOptions& options) {
  return ConjugateGradients(system, products, options).solve();
}

}  // namespace labelmesh::math
