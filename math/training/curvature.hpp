#pragma once

#include "math/training/cost.hpp"
#include "math/training/network.hpp"

/// The two forms of a network's Gauss-Newton matrix.
namespace labelmesh::math {

/// The matrix itself, for few weights.
std::unique_ptr<Curvature> dense_curvature(Matrix matrix);

/// A symmetric matrix by its leading eigenvectors. Across them it is a multiple of the identity.
struct Spectrum {
  Matrix vectors;  ///< one a column
  Vector values;
  float rest = 0;

  /// Of rowsᵀ rows. It is exact for narrow rows, and never forms the square of wide ones.
  static Spectrum of(const MatrixView& rows);

  bool is_whole() const { return vectors.rows() == vectors.cols(); }
  float trace() const { return values.sum() + rest * float(vectors.rows() - vectors.cols()); }
  float mean() const { return trace() / float(vectors.rows()); }
};

/// For many weights: a block for each layer, which is the Kronecker product of the second moments of the layer's
/// inputs and of the derivatives by its sums (Martens and Grosse's K-FAC).
class KroneckerCurvature final : public Curvature {
 public:
  struct Block {
    Spectrum inputs;
    Spectrum sums;
  };

  explicit KroneckerCurvature(const Network& network) : blocks(network.layers()), network_(network) {}
  Vector solve(const Vector& v, float shift) override;
  float mean() const override;
  /// The factors understate some directions several times over.
  float reach() const override { return 0.15F; }

  std::vector<Block> blocks;

 private:
  Network network_;
};

}  // namespace labelmesh::math
