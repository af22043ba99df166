#include "math/decision/trust.hpp"

#include <algorithm>

#include <Eigen/LU>

namespace labelmesh::math {
namespace {

constexpr double normal_95 = 1.96;

/// Held-out scores are approximate, which no number of labels averages away: the standard error that this adds, as a
/// share of the error that is estimated.
constexpr double approximation_error = 0.05;

/// Each held-out label is predicted from the others, so two near each other tend to be right or wrong together. That
/// multiplies the variance of their mean by about this much.
constexpr double dependence = 1.5;

struct TrialWeights {
  double total = 0;
  double effective_count = 0;  ///< of equally weighted trials that would be as precise
};

TrialWeights weigh(std::span<const Trial> trials) {
  double total = 0;
  double squares = 0;
  for (const Trial& trial : trials) {
    total += trial.weight;
    squares += double(trial.weight) * trial.weight;
  }
  return {total, total * total / squares};
}

}  // namespace

Choice Choice::of(const Matrix& votes, Index row) {
  Choice choice;
  const float lead = votes.row(row).maxCoeff(&choice.best);
  const float rest = std::max(votes.row(row).squaredNorm() - lead * lead, 0.F);
  choice.margin = std::log((lead * lead + 1e-6F) / (rest + 1e-6F)) / 2;
  return choice;
}

std::vector<Trial> trials_of(const Matrix& votes, std::span<const std::int32_t> classes, const Vector& class_weights) {
  std::vector<Trial> trials;
  for (Index i = 0; i < votes.rows(); ++i) {
    const Choice choice = Choice::of(votes, i);
    trials.push_back({choice.margin, choice.best == classes[i], class_weights[classes[i]]});
  }
  return trials;
}

Calibration calibrate(std::span<const Trial> trials) {
  // Newton's method on logistic regression with a normal prior. From a flat curve its steps do not overshoot.
  const Eigen::Vector2d usual(1.25, 0.1);
  const Eigen::Vector2d precision(4, 25);
  const TrialWeights weights = weigh(trials);
  Eigen::Vector2d curve = Eigen::Vector2d::Zero();
  for (int step = 0; step < 8; ++step) {
    Eigen::Vector2d gradient = precision.cwiseProduct(usual - curve);
    Eigen::Matrix2d curvature = precision.asDiagonal();
    for (const Trial& trial : trials) {
      const Eigen::Vector2d x(trial.margin, 1);
      const double weight = trial.weight * weights.effective_count / weights.total;
      const double chance = 1 / (1 + std::exp(-curve.dot(x)));
      gradient += weight * (double(trial.right) - chance) * x;
      curvature += weight * chance * (1 - chance) * x * x.transpose();
    }
    curve += curvature.inverse() * gradient;
  }
  return {std::max(float(curve[0]), 0.01F), float(curve[1])};
}

float value_confidence(float error_deviation, float label_deviation) {
  if (!(error_deviation > 0 && label_deviation > 0)) return 1;
  return std::erf(label_deviation / error_deviation / std::sqrt(8.F));
}

Estimate estimate_share(double share, double count) {
  const double blur = normal_95 * normal_95 * dependence / count;
  const double centre = (share + blur / 2) / (1 + blur);
  const double sampling = std::sqrt(blur * share * (1 - share) + blur * blur / 4) / (1 + blur);
  const double radius = std::hypot(sampling, normal_95 * approximation_error * (1 - share));
  return {share, std::clamp(centre - radius, 0.0, share), std::clamp(centre + radius, share, 1.0), std::lround(count)};
}

Estimate estimate_accuracy(std::span<const Trial> trials) {
  if (std::ssize(trials) < fewest_trials) return {};
  const TrialWeights weights = weigh(trials);
  double right = 0;
  for (const Trial& trial : trials) right += trial.right ? trial.weight : 0;
  Estimate estimate = estimate_share(right / weights.total, weights.effective_count);
  estimate.held_out = std::ssize(trials);
  return estimate;
}

Estimate estimate_error(double mean_square, double kurtosis, double count) {
  // A few errors understate their own spread, so it is taken to be at least that of normal ones.
  const double spread = std::max(kurtosis - 1, 2.0);
  const double factor =
      std::exp(normal_95 * std::hypot(std::sqrt(spread * dependence / count) / 2, approximation_error));
  const double root = std::sqrt(mean_square);
  return {root, root / factor, root * factor, std::lround(count)};
}

Estimate estimate_error(const Vector& squared_errors) {
  if (squared_errors.size() < fewest_trials) return {};
  const Eigen::ArrayXd squares = squared_errors.cast<double>();
  const double mean = squares.mean();
  return estimate_error(mean, mean > 0 ? (squares / mean).square().mean() : 0, double(squares.size()));
}

}  // namespace labelmesh::math
