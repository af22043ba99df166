#pragma once

#include <array>
#include <memory>

#include "math/completion/block_laplacian.hpp"

/// The objective of descent completion, f(V) = ¼ |P(χ(VVᵀ) − D)|². Its gradient is WV − TV, plus the pull of the
/// anchors, which stay where they are. Only the product with T costs more than O(r²) a row, and callers supply it.
namespace labelmesh::math {

/// The coefficients of 1, α, ..., α⁴.
using Quartic = std::array<double, 5>;

class Stress {
 public:
  /// `rows` counts each site's. Distances are taken to a unit in which their mean square within sites is 2.
  Stress(std::vector<Distances> sites, const std::vector<Index>& rows);

  /// The length of that unit. All places below are measured in it.
  float unit() const { return unit_; }

  const std::shared_ptr<BlockLaplacian>& laplacian() const { return laplacian_; }

  /// The root of a value of f, as a share of that of the observed distances.
  double misfit(double value) const { return std::sqrt(std::max(0.0, value) / std::max(observed_, 1e-300)); }

  /// Moves each site's mean to the origin. T x stays the same, and is rounded less.
  Matrix centred(Matrix x) const;

 private:
  friend class StressAt;

  struct Site {
    Index first = 0;
    Index rows = 0;
    Matrix to_anchors;
    Matrix anchors;
    float weight = 0;    ///< of a distance to an anchor, where one to a row counts 1
    double squares = 0;  ///< |D|² of its block
  };

  std::vector<Site> sites_;
  std::shared_ptr<BlockLaplacian> laplacian_ = std::make_shared<BlockLaplacian>();
  float unit_ = 1;
  double observed_ = 0;  ///< f if all rows and anchors lay in one place
};

/// The objective around one V. It refers to `stress` and to `places`.
class StressAt {
 public:
  /// `image` is T V.
  StressAt(const Stress& stress, const Matrix& places, const Matrix& image);

  double value() const { return value_; }
  const Matrix& gradient() const { return gradient_; }

  /// f(V + α direction), exactly. `image` is T times the direction.
  Quartic along(const Matrix& direction, const Matrix& image) const;

  /// Divides each row of x by that row's own block of the Gauss-Newton matrix.
  Matrix precondition(const Matrix& x) const;

 private:
  /// Of one site.
  struct Moments {
    Matrix centred;
    Vector squares;  ///< of the centred rows
    Matrix scatter;  ///< centredᵀ centred
    Matrix excess;   ///< of the squared distances to the anchors over the measured ones
  };

  double add_block(std::size_t site, const Matrix& image);
  double add_anchors(std::size_t site);

  const std::vector<Stress::Site>& sites_;
  const Matrix& places_;
  std::vector<Moments> moments_;
  double value_ = 0;
  Matrix gradient_;
};

}  // namespace labelmesh::math
