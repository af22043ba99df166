#pragma once

#include "math/training/cost.hpp"

/// D-LapRLS (Fierimonte, Scardapane, Uncini and Panella). Peers complete the matrix of all distances by diffusion, as
/// its factor V. Each then solves Laplacian regularised least squares for its own labels, and the solutions add up.
namespace labelmesh::math {

/// Random orthogonal columns, scaled so that lengths are kept on average. They depend only on the seed.
Matrix random_projection(Index features, Index rank, std::uint64_t seed);

/// How badly V, which is held row by row in the weights, fits the distances that one peer has seen: the exact ones
/// among its own rows, and the projected ones from these to a tenth of the other peers' rows.
class DistanceCost final : public Cost {
 public:
  /// `projected` holds all peers' rows, with the own from `first` on.
  DistanceCost(const MatrixView& own, const Matrix& projected, Index first);
  double evaluate(const Vector& weights, Vector& gradient) override;
  Curvature& curvature(const Vector&) override { return none_; }

 private:
  Index rank_;
  std::vector<Index> seen_;  ///< the own rows, then the others
  Matrix distances_;         ///< squared, from the own rows to `seen_`
  EvenCurvature none_{0};
};

/// |w − target|² / 2. Over all peers it is least at the mean of their targets.
class MeanCost final : public Cost {
 public:
  explicit MeanCost(Vector target) : target_(std::move(target)) {}
  double evaluate(const Vector& weights, Vector& gradient) override;
  Curvature& curvature(const Vector&) override { return one_; }

 private:
  Vector target_;
  EvenCurvature one_{1};
};

/// f(x) = Σ αⱼ exp(−|x P − vⱼ|² / width).
struct KernelMachine {
  Matrix projection;    ///< P
  Matrix centres;       ///< V
  Matrix coefficients;  ///< α, a column for each output
  float width = 1;

  Matrix outputs(const MatrixView& rows) const;
};

struct LapRlsOptions {
  Index neighbours = 10;
  float ambient = 0.01F;  ///< γ_A
  float intrinsic = 1;    ///< γ_I
};

struct LapRlsSolution {
  Matrix coefficients;
  float width = 1;
  bool converged = false;
};

/// Solves ((J + γ_I L) K + γ_A) α = `targets`. J has `labelled` on its diagonal, L is the normalised Laplacian of the
/// points' neighbour graph, and K their Gaussian kernel, whose width is the median squared distance to the last
/// neighbour. K is held whole.
LapRlsSolution solve_laprls(const Matrix& points, const Vector& labelled, const Matrix& targets,
                            const LapRlsOptions& options);

}  // namespace labelmesh::math
