#include "math/decision/review.hpp"

#include <algorithm>

#include "math/decision/trust.hpp"

namespace labelmesh::math {
namespace {

/// Takes the regions one by one, the most gainful first, and returns what each adds to those before it. A new label of
/// degree d in region r has the influence G(r, k) / (G(r, r) + 1 / d) on region k.
Vector successive_gains(const Matrix& inverse, const Vector& degrees, Vector errors) {
  constexpr Index most_taken = 100;
  const Vector resistances = inverse.diagonal() + degrees.cwiseMax(1e-20F).cwiseInverse();
  const Matrix influence = (resistances.cwiseInverse().asDiagonal() * inverse).cwiseMax(0).cwiseMin(1);
  // A faint influence seldom changes a class, hence the square.
  const Matrix reach = influence.cwiseAbs2();
  Vector gains = Vector::Zero(errors.size());
  Vector untaken = Vector::Ones(errors.size());
  for (Index taken = 0; taken < std::min(errors.size(), most_taken); ++taken) {
    Index best = 0;
    const float gain = (reach * errors).cwiseProduct(untaken).maxCoeff(&best);
    gains[best] += gain;
    untaken[best] = 0;
    errors.array() *= 1 - influence.row(best).transpose().array();
  }
  return gains + (reach * errors).cwiseProduct(untaken);
}

}  // namespace

std::vector<float> worth_of_labelling(const SparseMatrix& weights, const Regions& regions,
                                      const std::vector<float>& confidence) {
  Vector errors = Vector::Zero(regions.count());
  Vector degrees = Vector::Constant(regions.count(), -1);
  std::vector<RowId> offers(regions.count());
  std::vector<float> worth(confidence.size());
  for (RowId node = 0; node < worth.size(); ++node) {
    const RowId region = regions.of(node);
    if (region == Regions::none) continue;
    worth[node] = 0.01F * (1 - confidence[node]);
    errors[region] += 1 - confidence[node];
    if (const float degree = degree_of(weights, node); degree > degrees[region]) {
      degrees[region] = degree;
      offers[region] = node;
    }
  }
  const Index linked = regions.inverse().rows();
  errors.head(linked) = successive_gains(regions.inverse(), degrees.head(linked), errors.head(linked));
  for (Index region = 0; region < regions.count(); ++region)
    worth[offers[region]] = std::max(worth[offers[region]], errors[region]);
  return worth;
}

std::vector<Suspect> find_suspects(const Given& given, const HeldOut& held, Matrix votes, const Vector& class_weights) {
  constexpr float least_confidence = 0.75F;
  for (auto row : votes.rowwise()) {
    row.array() /= class_weights.transpose().array();
    row /= row.sum();
  }
  const std::vector<Trial> trials = trials_of(votes, held.classes, Vector::Ones(votes.cols()));
  const Calibration calibration = calibrate(trials);
  std::vector<Suspect> suspects;
  for (Index i = 0; i < votes.rows(); ++i)
    if (const float confidence = calibration(trials[i].margin); !trials[i].right && confidence >= least_confidence)
      suspects.push_back({given.nodes[held.labels[i]], Choice::of(votes, i).best, confidence});
  std::stable_sort(suspects.begin(), suspects.end(),
                   [](const Suspect& a, const Suspect& b) { return a.confidence > b.confidence; });
  return suspects;
}

}  // namespace labelmesh::math
