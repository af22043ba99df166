#include "math/graph/weights.hpp"

#include <numeric>

#include "math/graph/targets.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {

SparseMatrix neighbour_weights(const Candidates& neighbours) {
  const Index nodes = neighbours.rows();
  const Index count = neighbours.cols();
  SparseMatrix graph{std::vector<std::uint32_t>(nodes + 1)};
  if (count == 0) return graph;

  Matrix directed(nodes, count);
  parallel_for(nodes, 4096, [&](Index first, Index some) {
    for (Index i = first; i < first + some; ++i) {
      const float rate = -4 / std::max(distance_of(neighbours(i, count - 1)), 1e-30F);
      for (Index e = 0; e < count; ++e) directed(i, e) = rate * distance_of(neighbours(i, e));
    }
    decay(directed.middleRows(first, some));
  });

  // The weight of the edge that leads back, or 0 if there is none.
  Matrix back(nodes, count);
  parallel_for(nodes, 4096, [&](Index first, Index some) {
    for (Index i = first; i < first + some; ++i)
      for (Index e = 0; e < count; ++e) {
        const RowId j = point_of(neighbours(i, e));
        const Index soon = point_of(neighbours(std::min(i + 2, nodes - 1), e));
        __builtin_prefetch(&neighbours(soon, 0));
        __builtin_prefetch(&neighbours(soon, count - 1));
        __builtin_prefetch(&directed(soon, count / 2));
        Index place = -1;
        for (Index f = 0; f < count; ++f) place += (f + 1) * (point_of(neighbours(j, f)) == i);
        back(i, e) = float(place >= 0) * directed(j, std::max<Index>(place, 0));
      }
  });

  std::fill(graph.starts.begin() + 1, graph.starts.end(), count);
  for (Index at = 0; at < back.size(); ++at) graph.starts[point_of(neighbours.data()[at]) + 1] += back.data()[at] == 0;
  std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
  graph.entries.resize(graph.starts.back());
  std::vector<std::uint32_t> ends(graph.starts.begin() + 1, graph.starts.end());
  for (Index i = 0; i < nodes; ++i)
    for (Index e = 0; e < count; ++e) {
      const RowId j = point_of(neighbours(i, e));
      const float weight = (directed(i, e) + back(i, e)) / 2;
      graph.entries[graph.starts[i] + e] = {j, weight};
      if (back(i, e) == 0) graph.entries[--ends[j]] = {RowId(i), weight};
    }
  return graph;
}

SparseMatrix shared_neighbour_weights(const Candidates& neighbours, Index count) {
  // Some weight is left to every edge, or the graph would fall apart.
  constexpr float least_factor = 0.01F;
  SparseMatrix graph = neighbour_weights(neighbours.leftCols(std::min(count, neighbours.cols())));
  parallel_for(graph.rows(), std::max<Index>(4096, graph.rows() / 16), [&](Index first, Index some) {
    std::vector<std::uint8_t> is_near(graph.rows());
    for (Index i = first; i < first + some; ++i) {
      const auto mark = [&](std::uint8_t value) {
        is_near[i] = value;
        for (const Candidate each : neighbours.row(i)) is_near[point_of(each)] = value;
      };
      mark(1);
      for (Entry& edge : graph.row(i)) {
        int shared = is_near[edge.column];
        for (const Candidate each : neighbours.row(edge.column)) shared += is_near[point_of(each)];
        const float share = float(shared) / float(neighbours.cols() + 1);
        edge.value *= share * share + least_factor;
      }
      mark(0);
    }
  });
  return graph;
}

SparseMatrix walk_to(const Candidates& nearest) {
  Matrix weights(nearest.rows(), nearest.cols());
  for (Index i = 0; i < nearest.rows(); ++i) {
    Index found = nearest.cols();
    while (found > 0 && nearest(i, found - 1) == no_candidate) --found;
    const float rate = found > 0 ? -4 / std::max(distance_of(nearest(i, found - 1)), 1e-30F) : 0;
    for (Index e = 0; e < nearest.cols(); ++e) weights(i, e) = e < found ? rate * distance_of(nearest(i, e)) : -1e3F;
  }
  decay(weights);
  SparseMatrix walk;
  walk.entries.reserve(weights.size());
  for (Index i = 0; i < nearest.rows(); ++i) {
    const float scale = 1 / weights.row(i).sum();
    for (Index e = 0; e < nearest.cols() && nearest(i, e) != no_candidate; ++e)
      walk.entries.push_back({point_of(nearest(i, e)), scale * weights(i, e)});
    walk.end_row();
  }
  return walk;
}

Components::Components(Index nodes) : parent_(row_range(0, nodes)) {}

RowId Components::root(RowId node) {
  while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
  return node;
}

bool Components::join(RowId a, RowId b) {
  if (parent_[a] == parent_[b]) return false;
  a = root(a);
  b = root(b);
  parent_[std::max(a, b)] = std::min(a, b);
  return a != b;
}

void Components::join_all(const SparseMatrix& edges) {
  for (RowId i = 0; i < edges.rows(); ++i)
    for (const Entry& edge : edges.row(i)) join(i, edge.column);
}

std::vector<RowId> Components::roots() {
  for (RowId node = 0; node < parent_.size(); ++node) parent_[node] = root(node);
  return parent_;
}

}  // namespace labelmesh::math
