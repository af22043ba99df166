#include "math/decision/blend_fit.hpp"

namespace labelmesh::math {
namespace {

/// The prior's precision for the differences between the weights, and for their sum, relative to the usual sum.
constexpr double precision_of_differences = 16;
constexpr double precision_of_sum = 30;

/// A learner with less than this share of the weights is dropped, which spares its predictions.
constexpr double least_share = 0.04;

/// The probabilities of a class's rows vary by about this share of what draws of 0 or 1 would.
constexpr double scatter_of_probabilities = 0.35;

/// Regularised learners understate most where the classes are easiest to tell, and there a few labels can hardly show
/// it. So the usual sum of the weights grows with the share of the commonest class's errors that the blend avoids.
double usual_sum(const HeldOutTotals& totals, const Blend& blend) {
  if (blend.is_regression()) return 1;
  const double commonest = totals.by_class.row(HeldOutTotals::given).maxCoeff();
  const double gained = totals.by_class.row(HeldOutTotals::right).sum() - commonest;
  return 0.9 + 0.5 * std::max(0.0, gained) / (totals[HeldOutTotals::rows] - commonest + 1);
}

/// The usual weights, shifted to the learners that are right more often, in steps of what chance could account for. A
/// few labels show such a lead better than their likelihood does.
VectorD usual_shares(const HeldOutTotals& totals, const Vector& usual, const Blend& blend) {
  const Eigen::ArrayXd tried = totals.by_learner.row(HeldOutTotals::weight);
  if (blend.is_regression() || (tried <= 0).any()) return usual.cast<double>();
  const Eigen::ArrayXd errors = totals[HeldOutTotals::rows] *
                                (1 - totals.by_learner.row(HeldOutTotals::merit).transpose().array() / tried).max(0);
  const Eigen::ArrayXd shifted =
      usual.cast<double>().array() * (0.6 * (errors.minCoeff() - errors) / std::sqrt(errors.minCoeff() + 2)).exp();
  return shifted / shifted.sum();
}

/// How likely the open rows' mean probability of one class is, for each share that the class might have.
Eigen::ArrayXd share_likelihoods(const HeldOutTotals& totals, const VectorD& present, Index c,
                                 const Eigen::ArrayXd& shares) {
  const double copies = totals[HeldOutTotals::squared_blocks] / totals[HeldOutTotals::rows];
  const Eigen::ArrayXd counts = totals.by_class.row(HeldOutTotals::given).array().max(1);
  const Eigen::ArrayXd means = totals.probabilities.col(c).array() / counts;
  const Eigen::ArrayXd bounded = (means * counts + 0.5) / (counts + 1);
  const Eigen::ArrayXd variances = scatter_of_probabilities * copies * (bounded * (1 - bounded)).abs() / counts;
  Eigen::ArrayXd others = present;
  others[c] = 0;
  others /= others.sum();

  const double seen = totals.by_class(HeldOutTotals::open_mass, c) / totals[HeldOutTotals::open_rows];
  const Eigen::ArrayXd expected = shares * means[c] + (1 - shares) * (others * means).sum();
  const Eigen::ArrayXd variance = shares.square() * variances[c] +
                                  (1 - shares).square() * (others.square() * variances).sum() +
                                  (seen * (1 - seen) + 1e-3) / totals[HeldOutTotals::open_rows];
  return (-(seen - expected).square() / (2 * variance)).max(-300).exp() / variance.sqrt();
}

/// On a grid that is even in the log-odds.
Eigen::ArrayXd beta_prior(const Eigen::ArrayXd& shares, double successes, double failures) {
  const Eigen::ArrayXd logs = successes * shares.log() + failures * (1 - shares).log();
  const Eigen::ArrayXd masses = (logs - logs.maxCoeff()).exp();
  return masses / masses.sum();
}

}  // namespace

void refit_weights(const HeldOutTotals& totals, const Vector& usual, Blend& blend) {
  const Index learners = usual.size();
  const double rows = totals.fitted(0);
  if (rows == 0) return;
  // The rows of one block tell less than so many apart would. Errors are in units of the former deviation.
  const double noise = blend.is_regression() ? (totals.fitted(1) + 0.25) / rows : 1;
  const double worth = (totals[HeldOutTotals::rows] + 1) / (totals[HeldOutTotals::squared_blocks] + 1) / noise;
  MatrixD prior = MatrixD::Constant(learners, learners, precision_of_sum - precision_of_differences / double(learners));
  prior.diagonal().array() += precision_of_differences;
  const double sum = usual_sum(totals, blend);
  prior /= sum * sum;
  const MatrixD curvature = worth * totals.curvature + prior;
  const VectorD start = blend.weights.cast<double>();
  const VectorD gradient =
      worth * totals.gradient - prior.lazyProduct(start - sum * usual_shares(totals, usual, blend));

  VectorD weights = start;
  VectorD free = VectorD::Ones(learners);
  for (int pass = 0; pass < 2; ++pass) {
    for (int sweep = 0; sweep < 2000; ++sweep)
      for (Index l = 0; l < learners; ++l)
        weights[l] = free[l] * std::max(0.0, weights[l] + (gradient[l] - curvature.row(l).dot(weights - start)) /
                                                              curvature(l, l));
    free = (weights.array() >= least_share * weights.sum()).cast<double>();
  }
  // Alone, the graph must keep the order of its votes.
  if (learners == 1) weights = weights.cwiseMax(0.05);
  blend.weights = weights.cast<float>();
  if (!blend.is_regression()) return;
  const VectorD step = weights - start;
  const double errors =
      totals.fitted(1) - 2 * step.dot(totals.gradient.col(0)) + step.dot(totals.curvature.lazyProduct(step));
  blend.deviation *= float(std::sqrt((std::max(errors, 0.0) + 0.25) / rows));
}

VectorD fair_shares(const HeldOutTotals& totals, const VectorD& label_shares) {
  const VectorD counts = totals.by_class.row(HeldOutTotals::given).transpose() + 2 * label_shares;
  return counts / counts.sum();
}

VectorD estimate_shares(const HeldOutTotals& totals, const VectorD& label_shares, const VectorD& present) {
  VectorD at_random = fair_shares(totals, label_shares);
  const double labels = totals[HeldOutTotals::rows];
  if (labels == 0 || totals[HeldOutTotals::open_rows] == 0) return at_random;
  const Index classes = present.size();
  const double draws = labels * labels / totals[HeldOutTotals::squared_blocks];
  const Eigen::ArrayXd shares = Eigen::ArrayXd::LinSpaced(800, -8, 8).logistic();
  VectorD sought = at_random;
  double log_evidence = 0;
  for (Index c = 0; c < classes; ++c) {
    if (totals.by_class(HeldOutTotals::given, c) == 0) continue;
    const Eigen::ArrayXd likelihoods = share_likelihoods(totals, present, c, shares);
    const Eigen::ArrayXd if_sought = likelihoods * beta_prior(shares, 1, double(classes - 1));
    const Eigen::ArrayXd if_random = likelihoods * beta_prior(shares, draws * at_random[c], draws * (1 - at_random[c]));
    sought[c] = (if_sought * shares).sum() / if_sought.sum();
    // The shares sum to 1, so one of these comparisons repeats the others.
    log_evidence += double(classes - 1) / double(classes) * std::log(if_sought.sum() / (if_random.sum() + 1e-300));
  }
  // Labels that are drawn at random seldom come out even.
  const auto counts = totals.by_class.row(HeldOutTotals::given);
  const bool even = counts.maxCoeff() <= 1.1 * counts.minCoeff();
  const double chance = 1 / (1 + std::exp(-log_evidence) / (even ? 1 : 0.1));
  return chance * sought / sought.sum() + (1 - chance) * at_random;
}

}  // namespace labelmesh::math
