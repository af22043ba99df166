#include "math/decision/held_out.hpp"

#include <algorithm>

#include "math/decision/walk.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// Below this chance of meeting another label, the solver's error would decide.
constexpr float least_escape = 1e-3F;

class LabelRemover {
 public:
  LabelRemover(const Evidence& evidence, const Regions& regions, const Matrix& around, float evening)
      : evidence_(evidence),
        regions_(regions),
        around_(around),
        evening_(evening),
        counts_(evidence.given.values.colwise().sum()),
        coarse_(regions.spread(evidence.given.values)) {}

  /// Writes the scores without `label`, whose class is `own` and whose walk is `walk`. False if there are none.
  bool remove(Index label, Index own, const Walk& walk, MatrixSpan scores) const {
    if (evidence_.kind == Scores::regression) return remove_value(label, walk, scores);
    if (counts_[own] < 1.5F) return false;
    return evidence_.kind == Scores::harmonic ? remove_class(label, own, walk, scores)
                                              : remove_source(label, own, walk, scores);
  }

 private:
  bool remove_value(Index label, const Walk& walk, MatrixSpan scores) const {
    float escape = 1 - walk.returned();
    for (const Entry& at : walk.under_way()) escape -= at.value * influence(label, at.column);
    if (escape < least_escape) return false;
    const auto values = evidence_.given.values.row(label);
    scores = values + (around_.row(label) - values) / escape;
    return true;
  }

  bool remove_class(Index label, Index own, const Walk& walk, MatrixSpan scores) const {
    float returns = walk.returned();
    for (const Entry& at : walk.under_way())
      returns += at.value * evidence_.scores(at.column, own) * part_due_to(label, own, at.column);
    const auto values = evidence_.given.values.row(label);
    scores = (around_.row(label) - returns * values).cwiseMax(0);
    if (1 - returns < least_escape || scores.sum() < least_escape) return false;
    scores /= scores.sum();
    scores += evening_ * regions_.mean_influence(regions_.contacts().row(label)) * (values - scores);
    return true;
  }

  /// Where labels are sources and not fixed values, the scores are read where the walk has got to, and the label's part
  /// of its class's score is handed to the class's other labels.
  bool remove_source(Index label, Index own, const Walk& walk, MatrixSpan scores) const {
    scores.setZero();
    for (const Entry& at : walk.under_way()) {
      scores += at.value * evidence_.scores.row(at.column);
      scores(0, own) -= at.value * evidence_.scores(at.column, own) * part_due_to(label, own, at.column);
    }
    scores(0, own) *= counts_[own] / (counts_[own] - 1);
    return scores.sum() > least_escape * around_.row(label).sum();
  }

  float influence(Index label, RowId node) const {
    return regions_.influence(regions_.contacts().row(label), regions_.of(node));
  }

  /// The part of its class's score at `node` that is due to `label`. The regions get this ratio far better than they
  /// get either of its terms.
  float part_due_to(Index label, Index own, RowId node) const {
    return std::min(influence(label, node) / std::max(coarse_(regions_.of(node), own), 1e-20F), 1.F);
  }

  const Evidence& evidence_;
  const Regions& regions_;
  const Matrix& around_;
  float evening_;
  Eigen::RowVectorXf counts_;
  Matrix coarse_;
};

}  // namespace

Matrix scores_around_labels(const Evidence& evidence) {
  Matrix around = Matrix::Zero(std::ssize(evidence.given.nodes), evidence.scores.cols());
  parallel_for(around.rows(), 4096, [&](Index first, Index count) {
    for (Index label = first; label < first + count; ++label) {
      float degree = 0;
      for (const Entry& edge : evidence.weights.row(evidence.given.nodes[label])) {
        around.row(label) += edge.value * evidence.scores.row(edge.column);
        degree += edge.value;
      }
      if (degree > 0) around.row(label) /= degree;
    }
  });
  return around;
}

HeldOut hold_out(const Evidence& evidence, const Regions& regions, const Matrix& around, float evening) {
  const Index labels = around.rows();
  // Together the walks do about the work of one pass over the graph.
  const Index pushes = std::clamp<Index>(std::max<Index>(evidence.weights.rows() / 2, 50'000) / labels, 2, 5'000);
  const LabelRemover remover(evidence, regions, around, evening);
  HeldOut held{{}, std::vector<std::int32_t>(labels), Matrix(labels, around.cols())};
  std::vector<std::uint8_t> found(labels);
  parallel_for(labels, (labels + 7) / 8, [&](Index first, Index count) {
    Walk walk(evidence.weights, regions);
    for (Index label = first; label < first + count; ++label) {
      const RowId node = evidence.given.nodes[label];
      if (evidence.weights.row(node).empty()) continue;
      evidence.given.values.row(label).maxCoeff(&held.classes[label]);
      walk.leave(node, pushes);
      found[label] = remover.remove(label, held.classes[label], walk, held.scores.middleRows(label, 1));
    }
  });
  for (RowId label = 0; label < labels; ++label) {
    if (!found[label]) continue;
    held.classes[held.labels.size()] = held.classes[label];
    held.scores.row(std::ssize(held.labels)) = held.scores.row(label);
    held.labels.push_back(label);
  }
  held.classes.resize(held.labels.size());
  held.scores.conservativeResize(std::ssize(held.labels), Eigen::NoChange);
  return held;
}

}  // namespace labelmesh::math
