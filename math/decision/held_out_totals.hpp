#pragma once

#include "math/decision/blend.hpp"

namespace labelmesh::math {

/// A site's labelled rows, each scored without the labels of its block. They stay at the site.
struct HeldOutRows {
  LearnerScores scores;  ///< a row of NaN where a learner could not do without the label
  Matrix targets;        ///< as in LabelledSet
  std::vector<RowId> blocks;
  std::vector<std::uint8_t> fair;  ///< 0 for a row that was labelled because it was listed as worth a label
};

/// Some of a site's rows without a label, which stand for `rows` of them.
struct OpenRows {
  LearnerScores scores;
  double rows = 0;
};

/// How a blend does on the held-out labels, as sums that add up over the sites. Errors of regression are in units of
/// the blend's deviation. A weighted sum counts each row by its class's tilt.
struct HeldOutTotals {
  /// Tables of class against class are kept for up to so many.
  static constexpr Index most_classes = 128;

  enum Sum : std::uint8_t { rows, squared_blocks, squared_errors, fourth_powers, open_rows, sum_count };
  enum OfClass : std::uint8_t { given, right, open_mass, class_sum_count };
  enum OfLearner : std::uint8_t { weight, merit, learner_sum_count };

  /// All zero.
  HeldOutTotals(Index learners, Index outputs);

  /// From all held-out rows: of the log-likelihood, by the learners' weights.
  MatrixD gradient;
  MatrixD curvature;
  MatrixD fitted;  ///< the number of these rows, and their squared errors

  // From the fair rows only.
  MatrixD sums;
  MatrixD by_class;
  MatrixD by_learner;     ///< weighted; the merit is the number right, or the squared error
  MatrixD confusion;      ///< a row for each given class, and a column for each chosen one
  MatrixD probabilities;  ///< the same, as sums of the probabilities

  double operator[](Sum sum) const { return sums(sum); }

  /// All in one row, rounded so that no single row's scores can be solved for.
  MatrixD packed() const;

  /// Throws std::invalid_argument if the size does not fit.
  void unpack(const MatrixD& numbers);
};

/// For the first `outputs` classes. Any further ones are only this site's, and their labels do not count.
HeldOutTotals total_up(const HeldOutRows& held, const OpenRows& open, const Blend& blend, Index outputs);

}  // namespace labelmesh::math
