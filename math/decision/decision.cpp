#include "math/decision/decision.hpp"

#include <algorithm>

#include "math/columns.hpp"
#include "math/decision/review.hpp"
#include "math/decision/rule.hpp"
#include "math/decision/trust.hpp"
#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr Index nodes_at_a_time = 4096;

/// The nodes whose class is to be chosen: reached, and without a label.
std::vector<RowId> open_nodes(const Evidence& evidence, const Regions& regions) {
  std::vector<RowId> open;
  for (RowId node = 0; node < evidence.reached.size(); ++node)
    if (evidence.reached[node] && regions.of(node) != Regions::none) open.push_back(node);
  return open;
}

/// Evenly spaced nodes. Neighbours sit together, so these cover the graph better than a random choice.
std::vector<RowId> spaced_sample(const std::vector<RowId>& open, Index classes) {
  const Index count = std::min<Index>(std::ssize(open), std::clamp<Index>(40 * classes, 4000, 8000));
  std::vector<RowId> sample(count);
  for (Index i = 0; i < count; ++i) sample[i] = open[(2 * i + 1) * std::ssize(open) / (2 * count)];
  return sample;
}

float total_margin(const Matrix& votes, const std::vector<RowId>& nodes) {
  float total = 1;
  for (const RowId node : nodes) total += std::abs(Choice::of(votes, node).margin);
  return total;
}

/// Moves each node's votes by the share `strength` towards its neighbours'. A vote is a steep function of the scores,
/// so a mean of votes overrules stray nodes where a mean of harmonic scores would change nothing.
void consult_neighbours(const Evidence& evidence, float strength, Matrix& votes) {
  for (Index i = 0; i < evidence.given.values.rows(); ++i)
    votes.row(evidence.given.nodes[i]) = evidence.given.values.row(i);
  Matrix mixed(votes.rows(), votes.cols());
  parallel_for(votes.rows(), 1024, [&](Index first, Index count) {
    multiply(evidence.weights, first, votes, mixed.middleRows(first, count));
    for (Index i = first; i < first + count; ++i)
      mixed.row(i) = strength / (mixed.row(i).sum() + 1e-30F) * mixed.row(i) + (1 - strength) * votes.row(i);
  });
  votes.swap(mixed);
}

/// Each label of the held-out nodes: its row among them, and its class. A node's commonest class alone would be easier
/// to predict than its rows are.
struct HeldLabels {
  std::vector<RowId> rows;
  std::vector<std::int32_t> classes;

  HeldLabels(const Given& given, const HeldOut& held) {
    for (RowId row = 0; row < held.labels.size(); ++row) {
      const RowId label = held.labels[row];
      if (given.count(label) == 1) classes.push_back(held.classes[row]);
      for (std::int32_t c = 0; c < given.values.cols() && given.count(label) > 1; ++c)
        classes.insert(classes.end(), std::lround(given.count(label) * given.values(label, c)), c);
      rows.resize(classes.size(), row);
    }
  }
};

/// The number of held-out labels of each class, and at least 1.
Vector class_counts(const HeldLabels& held, Index classes) {
  Vector counts = Vector::Zero(classes);
  for (const std::int32_t c : held.classes) ++counts[c];
  return counts.cwiseMax(1);
}

Matrix of_given_nodes(const Given& given, const HeldOut& held, const Matrix& found) {
  Matrix all = Matrix::Constant(given.values.rows(), found.cols(), NAN);
  all(held.labels, Eigen::all) = found;
  return all;
}

Vector class_shares(const Vector& counts, const Matrix& sample_votes) {
  // Squared, since the many slight votes for a rare class would overstate it.
  Vector sizes = counts / counts.sum();
  for (const auto votes : sample_votes.rowwise()) sizes += votes.cwiseAbs2().transpose() / votes.squaredNorm();
  return sizes / sizes.sum();
}

Decision decide_classes(const Evidence& evidence, const Regions& regions) {
  const std::vector<RowId> open = open_nodes(evidence, regions);
  const Matrix around = scores_around_labels(evidence);
  const float evening = need_of_evening(evidence, around, std::ssize(open));
  const HeldOut held = hold_out(evidence, regions, around, evening);
  const std::vector<RowId> sampled = spaced_sample(open, evidence.scores.cols());
  const Matrix sample = evidence.scores(sampled, Eigen::all);
  const Rule rule = choose_rule(evidence, sample, held, evening);

  const Matrix held_votes = rule.votes(held.scores);
  const HeldLabels labels(evidence.given, held);
  const Vector counts = class_counts(labels, held_votes.cols());
  const Vector shares = class_shares(counts, rule.votes(sample));
  const Vector weights = shares.cwiseQuotient(counts);
  const std::vector<Trial> trials = trials_of(gather_rows(held_votes, labels.rows), labels.classes, weights);
  Calibration calibration = calibrate(trials);
  const float held_out_slope = calibration.slope;
  Matrix votes = rule.votes(evidence.scores);
  // Averaging narrows the margins, and the calibration knows them as they were.
  const float margin_before = total_margin(votes, sampled);
  if (evening > 0) consult_neighbours(evidence, evening, votes);
  calibration.slope *= margin_before / total_margin(votes, sampled);

  Decision decision{std::vector<std::int32_t>(votes.rows(), -1), std::vector<float>(votes.rows())};
  parallel_for(std::ssize(open), nodes_at_a_time, [&](Index first, Index count) {
    for (const RowId node : std::span(open).subspan(first, count)) {
      const Choice choice = Choice::of(votes, node);
      decision.classes[node] = choice.best;
      decision.confidence[node] = calibration(choice.margin);
    }
  });
  for (Index i = 0; i < evidence.given.values.rows(); ++i) {
    const RowId node = evidence.given.nodes[i];
    decision.confidence[node] = evidence.given.values.row(i).maxCoeff(&decision.classes[node]);
  }
  decision.suspects = find_suspects(evidence.given, held, held_votes, weights);
  // When most labels cannot be held out, the rest do not speak for the whole.
  if (2 * held.labels.size() >= evidence.given.nodes.size()) decision.estimate = estimate_accuracy(trials);
  decision.votes = std::move(votes);
  decision.calibration = calibration;
  decision.shares = shares;
  decision.held_out = of_given_nodes(evidence.given, held, held_votes);
  decision.held_out_slope = held_out_slope;
  return decision;
}

/// The variance of a node's error is taken to lie halfway between that of all held-out labels and that of the ones
/// nearby.
Decision decide_values(const Evidence& evidence, const Regions& regions) {
  const Matrix& values = evidence.given.values;
  const HeldOut held = hold_out(evidence, regions, scores_around_labels(evidence), 0);
  Vector squared_errors = (held.scores - values(held.labels, Eigen::all)).rowwise().squaredNorm();
  std::vector<float> of_labels;
  for (Index i = 0; i < squared_errors.size(); ++i) {
    if (!evidence.given.variances.empty()) squared_errors[i] += evidence.given.variances[held.labels[i]];
    of_labels.insert(of_labels.end(), std::lround(evidence.given.count(held.labels[i])), squared_errors[i]);
  }
  Decision decision{.confidence = std::vector<float>(evidence.scores.rows()),
                    .estimate = estimate_error(Vector::Map(of_labels.data(), std::ssize(of_labels))),
                    .held_out = of_given_nodes(evidence.given, held, held.scores),
                    .variance = std::vector<float>(evidence.scores.rows(), 1)};

  const float variance = (values.array() - values.mean()).square().mean();
  const float overall = decision.estimate.held_out > 0 ? squared_errors.mean() : variance;
  Matrix at_labels = Matrix::Constant(values.rows(), 1, overall);
  for (Index i = 0; i < squared_errors.size(); ++i) at_labels(held.labels[i], 0) = (overall + squared_errors[i]) / 2;
  const Matrix expected = regions.spread(at_labels);
  for (const RowId node : open_nodes(evidence, regions)) {
    const float error = expected(regions.of(node), 0);
    decision.confidence[node] = value_confidence(std::sqrt(error), std::sqrt(variance));
    if (overall > 0) decision.variance[node] = error / overall;
  }
  for (const RowId node : evidence.given.nodes) decision.confidence[node] = 1;
  return decision;
}

/// Spreading's scores over the root of each node's degree are, like harmonic ones, a mean over a walk.
Decision decide_spreading(const Evidence& evidence, const Regions& regions) {
  Matrix scores = evidence.scores;
  for (RowId node = 0; node < scores.rows(); ++node)
    scores.row(node) /= std::sqrt(degree_of(evidence.weights, node) + 1e-20F);
  return decide_classes({evidence.kind, scores, evidence.given, evidence.weights, evidence.reached,
                         evidence.class_shares, evidence.alpha, evidence.dense},
                        regions);
}

}  // namespace

Decision decide(const Evidence& evidence) {
  // Inside parallel_for, denormals are flushed: votes and influences far from their source would be full of them.
  Decision decision;
  parallel_for(1, 1, [&](Index, Index) {
    const bool spreading = evidence.kind == Scores::spreading;
    const Regions regions(evidence.weights, evidence.given, spreading ? float(evidence.alpha) : 1);
    if (evidence.kind == Scores::regression)
      decision = decide_values(evidence, regions);
    else
      decision = spreading ? decide_spreading(evidence, regions) : decide_classes(evidence, regions);
    decision.worth = worth_of_labelling(evidence.weights, regions, decision.confidence);
  });
  return decision;
}

}  // namespace labelmesh::math
