#include "math/decision/shares.hpp"

#include <algorithm>

namespace labelmesh::math {
namespace {

/// Rows of votes under one tilt. The tilted votes are never formed, as only their sums are needed.
class Tilted {
 public:
  Tilted(const Matrix& votes, const Vector& tilt)
      : votes_(votes),
        factors_((tilt.array() - tilt.maxCoeff()).max(-40).exp()),
        scales_((votes * factors_).cwiseInverse()) {}

  float operator()(Index row, Index c) const { return votes_(row, c) * factors_[c] * scales_[row]; }

  /// For each class, the sum of its votes, with a weight on each row.
  Vector sums(const Vector& weights) const {
    return factors_.cwiseProduct(votes_.transpose() * weights.cwiseProduct(scales_));
  }

  Vector shares() const { return sums(Vector::Constant(votes_.rows(), 1 / float(votes_.rows()))).array() + 1e-6F; }

  /// The gradient of `weights`·shares() with respect to the tilt.
  Vector gradient(const Vector& weights, const Vector& shares) const {
    const Vector means = (votes_ * weights.cwiseProduct(factors_)).cwiseProduct(scales_);
    return weights.cwiseProduct(shares) - sums(means / float(votes_.rows()));
  }

 private:
  const Matrix& votes_;
  Vector factors_;
  Vector scales_;
};

/// Steps that each scale a class's votes by its wanted share over its present one.
Vector approach_shares(const Matrix& sample, const Vector& shares, Vector tilt, int steps) {
  for (int step = 0; step < steps; ++step)
    tilt.array() += ((shares.array() + 1e-6F) / Tilted(sample, tilt).shares().array()).log();
  return tilt;
}

/// The log-likelihood of a tilt: Σ log(vote for the given class / its share) over held-out labels, plus Σ prior·log π.
struct ShareLikelihood {
  const Matrix& sample;
  Matrix votes;
  std::vector<std::int32_t> classes;
  Vector prior;

  struct Point {
    double value;
    Vector gradient;
    Vector curvature;  ///< roughly, class by class
  };

  Point at(const Vector& tilt) const {
    // A label may be wrong, or lie far from its class: this much of its likelihood does not depend on the votes.
    constexpr float stray = 0.2F;
    const Tilted open(sample, tilt);
    const Tilted held(votes, tilt);
    const Vector shares = open.shares();
    Point point{prior.dot(shares.array().log().matrix())};
    Vector belief(votes.rows());
    Vector believed = Vector::Zero(tilt.size());
    for (Index i = 0; i < votes.rows(); ++i) {
      const float ratio = held(i, classes[i]) / shares[classes[i]];
      point.value += std::log(ratio + stray);
      belief[i] = ratio / (ratio + stray);
      believed[classes[i]] += belief[i];
    }
    const Vector voted = held.sums(belief);
    point.gradient = believed - voted + open.gradient((prior - believed).cwiseQuotient(shares), shares);
    point.curvature = (prior + believed + voted) / 4;
    return point;
  }
};

/// Climbs the likelihood, with a pull towards `plain`. A fixed number of steps makes the end a smooth function of the
/// scores.
Vector likeliest_tilt(const ShareLikelihood& likelihood, Vector tilt, const Vector& plain) {
  constexpr float pull = 1.2F;
  constexpr float momentum = 0.8F;
  Vector step = Vector::Zero(tilt.size());
  for (int i = 0; i < 30; ++i) {
    const auto point = likelihood.at(tilt + momentum * step);
    Eigen::ArrayXf away = tilt + momentum * step - plain;
    away -= away.mean();
    step = momentum * step.array() + (point.gradient.array() - pull * away) / (point.curvature.array() + pull);
    tilt += step;
  }
  return tilt;
}

float chance_from(double odds) { return float(odds / (1 + odds)); }

/// The odds that label counts so far apart mirror the classes' sizes, and not chance or the labeller's taste.
double odds_of_telling_counts(const Vector& counts) {
  if (counts.size() < 2) return 0;
  const double dispersion = (counts.array() - counts.mean()).square().sum() / counts.mean() / double(counts.size() - 1);
  const double beyond_chance = dispersion * dispersion / 9;
  return beyond_chance / (1 + beyond_chance / 50);
}

/// A tilt that goes part of the way to these class sizes: all the way would cut into clear clusters.
Vector lean_towards(const Matrix& sample, const Vector& sizes) {
  const Vector shares = (sizes / sizes.sum()).array() + 1e-6F;
  return approach_shares(sample, shares, 1.5F * shares.array().log(), 2);
}

}  // namespace

Vector tilt_to_shares(const Matrix& sample, const Vector& shares) {
  // Squared votes are nearer to the hard choice whose shares are wanted.
  return approach_shares(sample.cwiseAbs2(), shares, Vector::Zero(shares.size()), 60) / 2;
}

Vector tilt_from_labels(const Matrix& sample, const Matrix& held_votes, std::span<const std::int32_t> held_classes,
                        const Vector& counts, const Vector& plain) {
  constexpr Index most_labels = 2000;
  const Index taken = std::min(held_votes.rows(), most_labels);
  ShareLikelihood likelihood{sample, Matrix(taken, counts.size()), {}, Vector::Zero(counts.size())};
  for (Index i = 0; i < taken; ++i) {
    const Index label = i * held_votes.rows() / taken;
    likelihood.votes.row(i) = held_votes.row(label);
    likelihood.classes.push_back(held_classes[label]);
  }

  const Vector equal = Vector::Constant(counts.size(), counts.mean());
  const double for_counts =
      likelihood.at(lean_towards(sample, counts)).value - likelihood.at(lean_towards(sample, equal)).value;
  // Held-out scores are rough, so their evidence counts by half.
  const float telling = chance_from(odds_of_telling_counts(counts) * std::exp(std::min(for_counts / 2, 30.0)));
  Vector guess = lean_towards(sample, telling * counts + (1 - telling) * equal);
  if (taken == 0) return guess;

  // The counts weigh as two hundred labels at most.
  likelihood.prior = 1.5F + telling * 200 / (200 + counts.sum()) * counts.array();
  const Vector best = likeliest_tilt(likelihood, (guess + plain) / 2, plain);
  // By chance alone, each free share gains half a unit on average.
  const double by_chance = 2 + 0.7 * double(counts.size() - 1);
  const double odds = std::pow(std::max(likelihood.at(best).value - likelihood.at(guess).value, 0.0) / by_chance, 4);
  return guess + chance_from(odds) * (best - guess);
}

}  // namespace labelmesh::math
