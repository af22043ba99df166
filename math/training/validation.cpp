#include "math/training/validation.hpp"

#include <algorithm>

namespace labelmesh::math {
namespace {

/// The rows of the totals. Regression uses only their first column.
enum Total : std::uint8_t { scored, rightly_classed, summed_confidence, squared_error, kinds_of_total };

/// The temperatures go from 1/4 to 64, in steps of √2.
constexpr Index temperatures = 17;
constexpr Index place_of_one = 4;

float temperature_at(double place) { return float(std::exp2((place - place_of_one) / 2)); }

constexpr double normal_quantile = 1.96;

}  // namespace

int folds_needed(Index labels) { return int(std::min<Index>(folds, (1000 * Index{folds} + labels - 1) / labels)); }

ValidationTotals::ValidationTotals() : sums_(MatrixD::Zero(kinds_of_total, temperatures)) {}

void ValidationTotals::add(const Predictor& predictor, const MatrixView& rows, const Vector& known,
                           std::span<const Truth> truths) {
  sums_(scored, 0) += double(rows.rows());
  const Matrix outputs = predictor.outputs(rows);
  for (Index place = 0; place < (predictor.target ? 1 : temperatures); ++place) {
    const auto predictions = predictor.interpret(rows, outputs, known, temperature_at(double(place)));
    for (std::size_t row = 0; row < truths.size(); ++row) {
      const auto& [label, value, confidence] = predictions[row];
      const Truth& truth = truths[row];
      if (predictor.target) {
        sums_(squared_error, 0) += std::pow((value - truth.value) / predictor.target->deviation, 2);
        continue;
      }
      // Where an uncertain label is wrong, a model that contradicts it is taken to be right.
      sums_(rightly_classed, place) += label == truth.value ? truth.certainty : 1 - truth.certainty;
      sums_(summed_confidence, place) += confidence;
    }
  }
}

MatrixD ValidationTotals::rounded() const {
  MatrixD sums = sums_;
  sums.topRows(squared_error) = (4 * sums.topRows(squared_error)).array().round() / 4;
  return sums;
}

void ValidationTotals::take_confidences(const ValidationTotals& other) {
  if (other.rows() > 0 && 5 * other.rows() >= rows())
    sums_.row(summed_confidence) = other.sums_.row(summed_confidence) * double(rows()) / double(other.rows());
}

Index ValidationTotals::rows() const { return std::lround(sums_(scored, 0)); }

void ValidationTotals::calibrate(Predictor& predictor) const {
  const auto count = double(rows());
  if (predictor.target) {
    predictor.target->explained = std::clamp(1 - sums_(squared_error, 0) / count, 0.0, 1.0);
    return;
  }
  // By Laplace's rule of succession, so that a few rows without an error do not make it certain.
  const Eigen::ArrayXd excess =
      sums_.row(summed_confidence).array() / count - (sums_.row(rightly_classed).array() + 1) / (count + 2);
  const Index step = excess[place_of_one] > 0 ? 1 : -1;
  Index place = place_of_one;
  const auto has_next = [&] { return place + step >= 0 && place + step < temperatures; };
  while (has_next() && excess[place] * excess[place + step] > 0) place += step;
  const double part = has_next() && excess[place] != 0 ? excess[place] / (excess[place] - excess[place + step]) : 0;
  predictor.temperature = temperature_at(double(place) + double(step) * part);
}

HeldOutFigure ValidationTotals::figure(const Predictor& predictor) const {
  const auto count = double(rows());
  if (predictor.target) {
    // If errors are normal, the logarithm of their root mean square has the variance 1 / 2n.
    const double error = predictor.target->deviation * std::sqrt(sums_(squared_error, 0) / count);
    const double factor = std::exp(normal_quantile / std::sqrt(2 * count));
    return {error, error / factor, error * factor, rows()};
  }
  // Wilson's interval.
  const double share = sums_(rightly_classed, place_of_one + std::lround(2 * std::log2(predictor.temperature))) / count;
  const double z = normal_quantile * normal_quantile / count;
  const double middle = (share + z / 2) / (1 + z);
  const double half = std::sqrt(z * share * (1 - share) + z * z / 4) / (1 + z);
  return {share, std::clamp(middle - half, 0.0, share), std::clamp(middle + half, share, 1.0), rows()};
}

}  // namespace labelmesh::math
