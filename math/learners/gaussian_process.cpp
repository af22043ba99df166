#include "math/learners/gaussian_process.hpp"

#include <map>

#include "math/graph/distance_table.hpp"
#include "math/graph/targets.hpp"
#include "math/learners/inverse.hpp"

namespace labelmesh::math {
namespace {

using Row = Eigen::RowVectorXf;

/// The hyperparameters are tuned on so many examples, in so many steps.
constexpr Index most_tuning_examples = 160;
constexpr int tuning_steps = 12;

/// The Matérn kernel of order 3/2, (1 + r) exp(−r) with r² = 3 d², from the rows to the centres.
struct Matern {
  Matern(const MatrixView& rows, const Matrix& centres)
      : values(DistanceTable(centres).from(rows, row_range(0, rows.rows()))) {
    values = (3 * values.array().max(0)).sqrt();
    falls = -values;
    decay(falls);
    values = (1 + values.array()) * falls.array();
  }

  Matrix values;
  Matrix falls;  ///< exp(−r); the derivative by d² is −3/2 of it
};

/// Logarithms of factors on the usual values, under normal priors: these, and then one for each column's precision.
enum Hyperparameter : std::uint8_t { all_columns, by_variance, amplitude, noise, blur, first_column };

/// Turns hyperparameters into a covariance, for targets of variance 1.
class Covariance {
 public:
  explicit Covariance(const Matrix& rows) {
    const Row variances = (rows.rowwise() - rows.colwise().mean()).cwiseAbs2().colwise().mean().array() + 1e-20F;
    usual_precision_ = 0.25F / variances.sum();
    // Of principal axes, the strong ones may matter most, or the faint ones as much.
    trend_ = (variances.array() + 1e-3F * variances.mean()).log();
    trend_.array() -= trend_.dot(variances) / variances.sum();
    trend_ /= std::max(0.3F, std::sqrt((trend_.array() - trend_.mean()).square().mean()));
  }

  Index size() const { return first_column + trend_.size(); }

  Row scales(const Vector& logs) const {
    const Row own = logs.tail(trend_.size()).transpose();
    return (usual_precision_ * (own.array() + logs[all_columns] + logs[by_variance] * trend_.array()).exp()).sqrt();
  }

  static float signal(const Vector& logs) { return 2 * std::exp(logs[amplitude]); }
  static Vector noises(const Vector& logs, const LabelledSet& examples) {
    return 0.15F * std::exp(logs[noise]) * examples.weights.cwiseInverse();
  }
  static Vector blurs(const Vector& logs, const LabelledSet& examples) {
    return Vector::NullaryExpr(examples.count(),
                               [&](Index i) { return examples.blurred[i] ? 0.15F * std::exp(logs[blur]) : 0; });
  }

  static Matrix inverse(const Vector& logs, const LabelledSet& examples, const Matern& kernel) {
    Matrix covariance = signal(logs) * kernel.values;
    // A little more keeps it positive in single precision.
    covariance.diagonal().array() += (noises(logs, examples) + blurs(logs, examples)).array() + 3e-4F * signal(logs);
    return positive_inverse(covariance);
  }

  /// Of the log posterior. Class indicators are far from independent, so C of them count as √(C − 1).
  Vector gradient(const Vector& logs, const LabelledSet& examples, const Matrix& standardised) const {
    const Matrix points = examples.rows * scales(logs).asDiagonal();
    const Matern kernel(points, points);
    const Matrix inverted = inverse(logs, examples, kernel);
    const Matrix weights = product(inverted, Packed::of(standardised));
    const float outputs = std::sqrt(std::max(1.F, float(standardised.cols() - 1)));
    const Matrix by_entry = outputs / 2 * (product(weights, Packed::of_transposed(weights)) - inverted);
    const Matrix by_distance = -1.5F * signal(logs) * by_entry.cwiseProduct(kernel.falls);
    const Matrix pull = by_distance.rowwise().sum().asDiagonal() * points - product(by_distance, Packed::of(points));
    const Row by_column = 2 * pull.cwiseProduct(points).colwise().sum();

    Vector found(size());
    found[all_columns] = by_column.sum() - logs[all_columns] / 2;
    found[by_variance] = by_column.dot(trend_) - logs[by_variance];
    found[amplitude] = signal(logs) * by_entry.cwiseProduct(kernel.values).sum() - logs[amplitude] / 2;
    found[noise] = by_entry.diagonal().dot(noises(logs, examples)) - logs[noise] / 2;
    found[blur] = by_entry.diagonal().dot(blurs(logs, examples)) - logs[blur];
    // A value tells more of each column than a class does, so its prior is wider.
    found.tail(trend_.size()) =
        by_column.transpose() - (examples.is_regression() ? 0.5F : 1.5F) * logs.tail(trend_.size());
    return found;
  }

  /// A few steps of Adam.
  Vector tuned(const LabelledSet& examples) const {
    Matrix standardised = examples.targets.rowwise() - examples.targets.colwise().mean();
    standardised /= std::sqrt(standardised.squaredNorm() / float(examples.count())) + 1e-12F;
    Vector logs = Vector::Zero(size());
    Eigen::ArrayXf mean = logs;
    Eigen::ArrayXf square = logs;
    for (int step = 1; step <= tuning_steps; ++step) {
      const Eigen::ArrayXf slope = gradient(logs, examples, standardised);
      mean += 0.3F / (1 - std::pow(0.7F, float(step))) * (slope - mean);
      square += 0.1F / (1 - std::pow(0.9F, float(step))) * (slope.square() - square);
      logs.array() += 0.35F * mean / (square.sqrt() + 0.1F);
    }
    return logs;
  }

 private:
  float usual_precision_;
  Row trend_;
};

/// Least squares on class indicators can leave [0, 1]. This bends them back, and leaves the mean target as it is.
Matrix as_predictions(Matrix outputs, const Row& mean) {
  if (outputs.cols() == 1) return outputs;
  const float bend = 0.21F / std::sqrt(float(outputs.cols()));
  const auto bent = [&](const auto& shares) {
    return (((shares.array() / bend).min(60).exp() + 1).log() + 1e-4F).log();
  };
  outputs = (1.3F * (bent(outputs).rowwise() - bent(mean))).exp().rowwise() * (mean.array() + 1e-9F);
  return outputs.array().colwise() / outputs.rowwise().sum().array();
}

}  // namespace

Fitted<GaussianProcess> GaussianProcess::fit(const LabelledSet& examples) {
  const Covariance covariance(examples.rows);
  const Row mean = examples.mean_target();
  const auto condition = [&](const Vector& logs, Matrix& inverse) {
    GaussianProcess model{.scales = covariance.scales(logs), .mean = mean};
    model.centres = examples.rows * model.scales.row(0).asDiagonal();
    inverse = Covariance::inverse(logs, examples, Matern(model.centres, model.centres));
    model.coefficients = product(inverse, Packed::of(Matrix(examples.targets.rowwise() - mean)));
    return model;
  };

  // A label is held out from the tuning with its fold, and from the regression with its block alone: the residuals of
  // a block B are then ((K⁻¹)_BB)⁻¹ (K⁻¹ y)_B.
  const Index folds = std::clamp<Index>(800 / examples.count(), 2, 5);
  Matrix held_out = examples.targets;
  Matrix inverse;
  Vector mean_logs = Vector::Zero(covariance.size());
  for (Index fold = 0; fold < folds; ++fold) {
    const auto [kept, held] = split_blocks(examples.blocks, fold, folds);
    const LabelledSet others = examples.subset(kept);
    const Vector logs = covariance.tuned(others.subset(first_blocks(others.blocks, most_tuning_examples).kept));
    mean_logs += logs / float(folds);
    const Matrix weights = condition(logs, inverse).coefficients;
    std::map<RowId, std::vector<RowId>> blocks;
    for (const RowId example : held) blocks[examples.blocks[example]].push_back(example);
    for (const auto& [block, members] : blocks)
      held_out(members, Eigen::all) -=
          product(positive_inverse(inverse(members, members)), Packed::of(Matrix(weights(members, Eigen::all))));
  }
  GaussianProcess model = condition(mean_logs, inverse);
  model.coefficients *= Covariance::signal(mean_logs);
  return {model, as_predictions(held_out, mean)};
}

Matrix GaussianProcess::predict(const MatrixView& rows) const {
  Matrix outputs = mean.replicate(rows.rows(), 1);
  multiply(Matern(Matrix(rows * scales.row(0).asDiagonal()), centres).values, Packed::of(coefficients), outputs,
           Update::add);
  return as_predictions(std::move(outputs), mean);
}

bool GaussianProcess::fits(Index inputs, Index outputs) const {
  return scales.rows() == 1 && scales.cols() == inputs && centres.cols() == inputs && centres.rows() > 0 &&
         coefficients.rows() == centres.rows() && coefficients.cols() == outputs && mean.rows() == 1 &&
         mean.cols() == outputs;
}

}  // namespace labelmesh::math
