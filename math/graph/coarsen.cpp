#include "math/graph/coarsen.hpp"

#include <numeric>

namespace labelmesh::math {

SparseMatrix Aggregates::members() const {
  SparseMatrix groups{std::vector<std::uint32_t>(count + 1)};
  for (const RowId group : of_node)
    if (group != none) ++groups.starts[group + 1];
  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  groups.entries.resize(groups.starts.back());
  auto next = groups.starts;
  for (RowId node = 0; node < of_node.size(); ++node)
    if (of_node[node] != none) groups.entries[next[of_node[node]]++] = {node, 1};
  return groups;
}

Aggregates aggregate(const SparseMatrix& weights, std::span<const std::uint8_t> left_out) {
  // A group is a shallow tree of strong edges: it crosses no weak cut, and stays short even along a path.
  constexpr std::uint8_t deepest = 2;
  const Index nodes = weights.rows();
  const auto takes_part = [&](RowId node) { return left_out.empty() || !left_out[node]; };
  Aggregates groups{std::vector<RowId>(nodes, Aggregates::none)};
  std::vector<std::uint8_t> depth(nodes);
  for (RowId node = 0; node < nodes; ++node) {
    if (!takes_part(node) || groups.of_node[node] != Aggregates::none || weights.row(node).empty()) continue;
    Entry strongest{node, 0};
    for (const Entry& edge : weights.row(node))
      if (const float pull = depth[edge.column] < deepest ? edge.value : edge.value / 1.5F;
          pull > strongest.value && takes_part(edge.column))
        strongest = {edge.column, pull};
    RowId& theirs = groups.of_node[strongest.column];
    if (theirs == Aggregates::none)
      theirs = groups.count++;
    else
      depth[node] = std::min<int>(deepest, depth[strongest.column] + 1);
    groups.of_node[node] = theirs;
  }
  return groups;
}

SparseMatrix coarse_weights(const SparseMatrix& weights, const Aggregates& groups) {
  const SparseMatrix members = groups.members();
  SparseMatrix coarse;
  // Edges that stay inside the group, or lead to no group, are summed in a spare place.
  std::vector<float> sums(groups.count + 1);
  std::vector<RowId> touched(groups.count + 2);
  for (RowId group = 0; group < groups.count; ++group, coarse.end_row()) {
    Index count = 0;
    for (const Entry& member : members.row(group))
      for (const Entry& edge : weights.row(member.column)) {
        const RowId other = std::min(groups.of_node[edge.column], groups.count);
        touched[count] = other;
        count += sums[other] == 0;
        sums[other] += edge.value + 1e-30F;
      }
    for (const RowId other : std::span(touched).first(count)) {
      if (other != group && other != groups.count) coarse.entries.push_back({other, sums[other]});
      sums[other] = 0;
    }
  }
  return coarse;
}

}  // namespace labelmesh::math
