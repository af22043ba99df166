#include "math/decision/appraisal.hpp"

#include "math/decision/trust.hpp"

namespace labelmesh::math {

Appraisal appraise(const HeldOutTotals& totals, const Blend& blend, double unit, double label_deviation) {
  using Totals = HeldOutTotals;
  const double rows = totals[Totals::rows];
  if (rows < fewest_trials) return {};
  // The rows of one block tend to be right or wrong together.
  const double copies = totals[Totals::squared_blocks] / rows;
  const double error_unit = unit * blend.deviation;
  Appraisal appraisal;
  for (const auto learner : totals.by_learner.colwise()) {
    const double mean = learner[Totals::weight] > 0 ? learner[Totals::merit] / learner[Totals::weight] : NAN;
    appraisal.merits.push_back(blend.is_regression() ? error_unit * std::sqrt(mean) : mean);
  }
  if (blend.is_regression()) {
    const double mean = totals[Totals::squared_errors] / rows;
    appraisal.overall = estimate_error(mean * error_unit * error_unit,
                                       totals[Totals::fourth_powers] / rows / (mean * mean + 1e-30), rows / copies);
    appraisal.overall.held_out = std::lround(rows);
    appraisal.baseline = unit * label_deviation;
    return appraisal;
  }

  const Eigen::ArrayXd tilt = blend.tilt.cast<double>();
  const Eigen::ArrayXd given = totals.by_class.row(Totals::given);
  const Eigen::ArrayXd right = totals.by_class.row(Totals::right);
  const auto share = [&](double hits, double weight, double squares, double count) {
    if (!(weight > 0 && squares > 0)) return Estimate();
    Estimate estimate = estimate_share(std::min(1.0, hits / weight), weight * weight / squares / copies);
    estimate.held_out = std::lround(count);
    return estimate;
  };
  appraisal.overall = share((tilt * right).sum(), (tilt * given).sum(), (tilt.square() * given).sum(), rows);
  appraisal.baseline = (tilt * given).maxCoeff() / (tilt * given).sum();
  appraisal.confusion = totals.confusion;
  for (Index c = 0; c < given.size(); ++c) {
    appraisal.recall.push_back(share(right[c], given[c], given[c], given[c]));
    if (totals.confusion.size() > 0) {
      const Eigen::ArrayXd chosen = totals.confusion.col(c);
      appraisal.precision.push_back(
          share(tilt[c] * right[c], (tilt * chosen).sum(), (tilt.square() * chosen).sum(), chosen.sum()));
    }
  }
  return appraisal;
}

}  // namespace labelmesh::math
