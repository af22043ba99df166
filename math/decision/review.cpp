#include "math/decision/review.hpp"

#include <algorithm>

#include "math/decision/trust.hpp"

namespace labelmesh::math {

std::vector<float> worth_of_labelling(const SparseMatrix& weights, const Regions& regions,
                                      const std::vector<float>& confidence) {
  struct Tally {
    float errors = 0;
    float best_claim = -1;
    RowId best = 0;
  };
  std::vector<Tally> tallies(regions.count());
  std::vector<float> worth(confidence.size());
  for (RowId node = 0; node < worth.size(); ++node) {
    if (regions.of(node) == Regions::none) continue;
    worth[node] = 1 - confidence[node];
    Tally& tally = tallies[regions.of(node)];
    tally.errors += worth[node];
    const float claim = worth[node] * float(weights.row(node).size());
    if (claim > tally.best_claim) tally = {tally.errors, claim, node};
  }
  for (const Tally& tally : tallies) worth[tally.best] = tally.errors;
  return worth;
}

std::vector<Suspect> find_suspects(const Given& given, const HeldOut& held, Matrix votes, const Vector& class_weights) {
  constexpr float least_confidence = 0.75F;
  for (auto row : votes.rowwise()) {
    row.array() /= class_weights.transpose().array();
    row /= row.sum();
  }
  const std::vector<Trial> trials = trials_of(votes, held.classes, Vector::Ones(votes.cols()));
  const Calibration calibration(trials);
  std::vector<Suspect> suspects;
  for (Index i = 0; i < votes.rows(); ++i)
    if (const float confidence = calibration(trials[i].margin); !trials[i].right && confidence >= least_confidence)
      suspects.push_back({given.nodes[held.labels[i]], Choice::of(votes, i).best, confidence});
  std::stable_sort(suspects.begin(), suspects.end(),
                   [](const Suspect& a, const Suspect& b) { return a.confidence > b.confidence; });
  return suspects;
}

}  // namespace labelmesh::math
