#pragma once

#include <map>

#include "math/decision/decision.hpp"

namespace labelmesh::test {

/// A small graph with the truth about its nodes, on which labels are propagated by direct solves.
struct Problem {
  math::SparseMatrix weights;
  std::vector<int> truth;
  std::map<RowId, int> labels;

  /// Nodes in a line, each joined to the next.
  static Problem path(Index nodes);

  /// The neighbour graph of normal clouds of these sizes in 12 dimensions, each `distance` along an axis of its own.
  static Problem clouds(const std::vector<Index>& sizes, float distance, std::uint64_t seed);

  /// Adds a component.
  void append(const Problem& other);

  /// Gives each class this many more true labels, at random.
  void label(const std::vector<Index>& counts, std::uint64_t seed);

  math::Given given() const;
  std::vector<std::uint8_t> reached() const;
  Matrix scores(math::Scores kind, const math::Given& given) const;
  Matrix scores(math::Scores kind = math::Scores::harmonic) const { return scores(kind, given()); }
  math::Decision decide(math::Scores kind = math::Scores::harmonic, std::vector<double> shares = {}) const;

  /// The share of unlabelled nodes that have their true class.
  double accuracy(const std::vector<std::int32_t>& classes) const;
};

std::vector<std::int32_t> argmax(const Matrix& scores);

}  // namespace labelmesh::test
