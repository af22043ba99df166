#include "math/decision/held_out.hpp"

#include <algorithm>

#include "math/decision/walk.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// Below this chance of meeting another label, the solver's error would decide.
constexpr float least_escape = 1e-3F;

/// The chance that the walk from `label`, of class `own`, comes back before it meets another label. `coarse` holds the
/// scores as the regions see them.
float chance_of_return(const Evidence& evidence, const Regions& regions, const Matrix& coarse, Index label, Index own,
                       const Walk& walk) {
  const bool positive = evidence.kind == Scores::harmonic || evidence.kind == Scores::spreading;
  float chance = walk.returned();
  for (const Entry& at : walk.under_way()) {
    const RowId region = regions.of(at.column);
    float influence = regions.influence(regions.contacts().row(label), region);
    // The regions err on a label's influence about as they err on its class's score, which is known.
    if (positive) influence = influence / std::max(coarse(region, own), 1e-20F) * evidence.scores(at.column, own);
    chance += at.value * influence;
  }
  return chance;
}

/// The edges of a dense graph are not at hand, so a label's part in the scores cannot be taken out. They are read
/// instead where its walk has got to, beyond its neighbours, where that part is slight. False if it has got nowhere.
bool read_from_afar(const Evidence& evidence, RowId node, const Walk& walk, MatrixSpan scores) {
  const auto near = evidence.weights.row(node);
  scores.setZero();
  float total = 0;
  for (const Entry& at : walk.under_way())
    if (std::none_of(near.begin(), near.end(), [&](const Entry& edge) { return edge.column == at.column; })) {
      scores += at.value * evidence.scores.row(at.column);
      total += at.value;
    }
  if (total > 0) scores /= total;
  return total > 0;
}

float share_given_back(Scores kind, float evening) {
  switch (kind) {
    case Scores::harmonic:
      return evening;
    case Scores::poisson:
      return 1;
    case Scores::spreading:
      // The scores at the other labels still hold some of this one's, which makes up for the rest.
      return 0.5F;
    default:
      return 0;
  }
}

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
  const Matrix at_labels = evidence.scores(evidence.given.nodes, Eigen::all);
  const Matrix coarse = regions.spread(at_labels);
  const Vector counts = evidence.given.values.colwise().sum();
  const bool regression = evidence.kind == Scores::regression;
  const float given_back = share_given_back(evidence.kind, evening);
  HeldOut held{{}, std::vector<std::int32_t>(labels), Matrix(labels, around.cols())};
  std::vector<std::uint8_t> found(labels);
  parallel_for(labels, (labels + 7) / 8, [&](Index first, Index count) {
    Walk walk(evidence.weights, regions);
    for (Index label = first; label < first + count; ++label) {
      const RowId node = evidence.given.nodes[label];
      std::int32_t& own = held.classes[label];
      evidence.given.values.row(label).maxCoeff(&own);
      if (evidence.weights.row(node).empty() || (!regression && counts[own] < 1.5F)) continue;
      if (evidence.dense) {
        walk.leave(node, std::min<Index>(pushes, 50));
        found[label] = read_from_afar(evidence, node, walk, held.scores.middleRows(label, 1));
        continue;
      }
      walk.leave(node, pushes);
      const float returns = chance_of_return(evidence, regions, coarse, label, own, walk);
      if (1 - returns < least_escape) continue;
      auto scores = held.scores.row(label);
      scores = (regions.survival() * around.row(label) - returns * at_labels.row(label)) / (1 - returns);
      scores += given_back * regions.mean_influence(regions.contacts().row(label)) * (at_labels.row(label) - scores);
      found[label] = 1;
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
