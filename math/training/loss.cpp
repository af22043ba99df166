#include "math/training/loss.hpp"

namespace labelmesh::math {
namespace {

/// The s of exp(−s f²), which is then below 5% outside the margin.
constexpr float sharpness = 3;

float side(float target, Index output, Index outputs) {
  return static_cast<Index>(target) == (outputs == 1 ? 1 : output) ? 1.0F : -1.0F;
}

/// Returns the margin loss of one output, and replaces `f` by its derivative.
float margin_loss(float& f, float target, float y) {
  if (target < 0) {
    const float bump = std::exp(-sharpness * f * f);
    f *= -sharpness * bump;
    return bump / 2;
  }
  const float shortfall = std::max(0.0F, 1 - y * f);
  f = -y * shortfall;
  return shortfall * shortfall / 2;
}

/// The size of its second derivative.
float margin_curvature(float f, float target, float y) {
  if (target >= 0) return y * f < 1 ? 1 : 0;
  const float square = sharpness * f * f;
  return sharpness * std::abs(2 * square - 1) * std::exp(-square);
}

/// Subtracts each row's largest entry, so that exp cannot overflow.
void lower_to_zero(Matrix& scores) {
  for (auto row : scores.rowwise()) row.array() -= row.maxCoeff();
}

}  // namespace

void softmax(Matrix& scores) {
  lower_to_zero(scores);
  scores = scores.array().max(-60.0F).exp();
  for (auto row : scores.rowwise()) row /= row.sum();
}

double Loss::differentiate(Matrix& outputs, std::span<const float> targets, std::span<const float> weights) const {
  Matrix chances;
  if (kind == Kind::cross_entropy) {
    lower_to_zero(outputs);
    chances = outputs.array().max(-60.0F).exp();
  }
  double total = 0;
  for (Index m = 0; m < outputs.rows(); ++m) {
    auto row = outputs.row(m);
    double loss = 0;
    if (kind == Kind::squared) {
      row[0] -= targets[m];
      loss = 0.5 * row[0] * row[0];
    } else if (kind == Kind::cross_entropy) {
      const auto target = static_cast<Index>(targets[m]);
      const float sum = chances.row(m).sum();
      loss = std::log(sum) - row[target];
      row = chances.row(m) / sum;
      row[target] -= 1;
    } else {
      row += offsets.transpose();
      for (Index c = 0; c < row.size(); ++c) loss += margin_loss(row[c], targets[m], side(targets[m], c, row.size()));
    }
    row *= weights[m];
    total += weights[m] * loss;
  }
  return total;
}

Matrix Loss::curvature_root(const Matrix& outputs, std::span<const float> targets, std::span<const float> weights,
                            Matrix mix) const {
  Matrix chances;
  if (kind == Kind::cross_entropy) softmax(chances = outputs);
  for (Index m = 0; m < mix.rows(); ++m) {
    auto root = mix.row(m);
    if (kind == Kind::cross_entropy) {
      // diag(p) − p pᵀ is the sum over classes c of p_c (e_c − p)(e_c − p)ᵀ.
      root.array() *= chances.row(m).array().sqrt();
      root -= root.sum() * chances.row(m);
    } else if (kind == Kind::margin) {
      for (Index c = 0; c < root.size(); ++c)
        root[c] *=
            std::sqrt(margin_curvature(outputs(m, c) + offsets[c], targets[m], side(targets[m], c, root.size())));
    }
    root *= std::sqrt(weights[m]);
  }
  return mix;
}

}  // namespace labelmesh::math
