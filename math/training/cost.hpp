#pragma once

#include <memory>

#include "math/types.hpp"

namespace labelmesh::math {

/// A positive semidefinite matrix H that stands for the second derivative of a cost.
class Curvature {
 public:
  virtual ~Curvature() = default;

  /// (H + shift)⁻¹ v. Further calls with the same shift are cheap.
  virtual Vector solve(const Vector& v, float shift) = 0;

  /// The mean of H's eigenvalues.
  virtual float mean() const = 0;

  /// How much of the way to the surrogate's minimum it is safe to go.
  virtual float reach() const { return 0.5F; }
};

/// H = c, times the identity.
class EvenCurvature final : public Curvature {
 public:
  explicit EvenCurvature(float c) : c_(c) {}
  Vector solve(const Vector& v, float shift) override { return v / (c_ + shift); }
  float mean() const override { return c_; }

 private:
  float c_;
};

/// Gᵢ: what a choice of weights costs on one peer's rows.
class Cost {
 public:
  virtual ~Cost() = default;

  /// Returns the cost, and fills `gradient`.
  virtual double evaluate(const Vector& weights, Vector& gradient) = 0;

  /// The curvature of the cost once its model is linearised at `weights`. It is valid until the next call.
  virtual Curvature& curvature(const Vector& weights) = 0;
};

}  // namespace labelmesh::math
