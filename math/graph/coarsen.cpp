#include "math/graph/coarsen.hpp"

#include <numeric>

#include "math/parallel.hpp"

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
  const Index grain = std::max<Index>(256, groups.count / 8 + 1);
  std::vector<SparseMatrix> parts((groups.count + grain - 1) / grain);
  parallel_for(groups.count, grain, [&](Index first, Index count) {
    SparseMatrix& part = parts[first / grain];
    // Edges that stay inside the group, or lead to no group, are summed in a spare place.
    const RowId spare = groups.count;
    std::vector<float> sums(spare + 1);
    std::vector<Entry> edges;
    for (RowId group = first; group < first + count; ++group, part.end_row()) {
      edges.clear();
      for (const Entry& member : members.row(group)) {
        // A group's members lie anywhere in memory.
        const auto later = [&](Index ahead) {
          return (&member)[std::min(ahead, &members.entries.back() - &member)].column;
        };
        __builtin_prefetch(&weights.starts[later(24)]);
        for (const Index line : {0, 8, 16}) __builtin_prefetch(weights.row(later(12)).data() + line);
        edges.insert(edges.end(), weights.row(member.column).begin(), weights.row(member.column).end());
      }
      for (Entry& edge : edges) edge.column = groups.of_node[edge.column];
      for (Entry& edge : edges) edge.column = edge.column == group ? spare : std::min(edge.column, spare);
      for (const Entry& edge : edges) sums[edge.column] += edge.value;
      // The first edge to each group takes the sum.
      sums[spare] = 0;
      for (Entry& edge : edges) edge.value = std::exchange(sums[edge.column], 0);
      auto kept = edges.begin();
      for (const Entry edge : edges) {
        *kept = edge;
        kept += edge.value > 0;
      }
      part.entries.insert(part.entries.end(), edges.begin(), kept);
    }
  });

  SparseMatrix coarse;
  for (const SparseMatrix& part : parts) {
    for (Index row = 1; row <= part.rows(); ++row) coarse.starts.push_back(coarse.entries.size() + part.starts[row]);
    coarse.entries.insert(coarse.entries.end(), part.entries.begin(), part.entries.end());
  }
  return coarse;
}

CoarseGraph coarsen(const SparseMatrix& weights, std::span<const std::uint8_t> left_out,
                    const std::function<bool(const CoarseGraph&)>& too_large) {
  CoarseGraph coarse{aggregate(weights, left_out)};
  coarse.weights = coarse_weights(weights, coarse.groups);
  while (coarse.groups.count > few_groups && too_large(coarse)) {
    const Aggregates larger = aggregate(coarse.weights);
    coarse.weights = coarse_weights(coarse.weights, larger);
    for (RowId& group : coarse.groups.of_node)
      if (group != Aggregates::none) group = larger.of_node[group];
    coarse.groups.count = larger.count;
  }
  return coarse;
}

}  // namespace labelmesh::math
