#pragma once

#include "math/training/predictor.hpp"

/// Scoring a model on rows, in totals that add up across sites, and what follows from those.
namespace labelmesh::math {

/// Cross-validation holds out a fifth at a time.
inline constexpr int folds = 5;

/// Fewer rows than this give neither a figure nor a temperature.
inline constexpr Index fewest_validation_rows = 20;

/// How many of the folds must be held out in turn to score about 1,000 of so many labels, or all of fewer.
int folds_needed(Index labels);

/// What a row is taken to be: a class or a value. The class is right with the chance `certainty`.
struct Truth {
  double value = 0;
  float certainty = 1;
};

/// An accuracy or a root mean squared error, with its 95% interval.
struct HeldOutFigure {
  double value = 0;
  double low = 0;
  double high = 0;
  std::int64_t labels = 0;  ///< 0 if there is no figure
};

/// For each of a range of temperatures, totals over the rows that were scored.
class ValidationTotals {
 public:
  ValidationTotals();
  explicit ValidationTotals(MatrixD sums) : sums_(std::move(sums)) {}

  /// Scores scaled rows. `known` is as for Predictor::predict.
  void add(const Predictor& predictor, const MatrixView& rows, const Vector& known, std::span<const Truth> truths);

  /// The totals of classes are rounded to a quarter of a row, or they could be solved for single rows' outputs.
  MatrixD rounded() const;

  /// Takes the mean confidences from totals on other rows, unless those are under a fifth as many.
  void take_confidences(const ValidationTotals& other);

  Index rows() const;

  /// Temperature scaling: sets the temperature at which the mean confidence is the share that was right. For
  /// regression, it sets the share of the variance that was explained.
  void calibrate(Predictor& predictor) const;

  /// Of a predictor that was calibrated on these totals.
  HeldOutFigure figure(const Predictor& predictor) const;

 private:
  MatrixD sums_;
};

}  // namespace labelmesh::math
