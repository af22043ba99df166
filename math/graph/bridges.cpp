#include "math/graph/bridges.hpp"

#include <algorithm>
#include <set>

#include "math/graph/weights.hpp"

namespace labelmesh::math {
namespace {

/// e⁻⁴, the weight of a node's farthest neighbour. With no stronger bridges, a clump's own labels still decide in it.
constexpr float strongest_bridge = 0.018F;

/// As a share of that. A fainter bridge would be lost in single precision.
constexpr float faintest_bridge = 0.01F;

}  // namespace

Bridges::Bridges(const SparseMatrix& weights, const Matrix& points, const PointIndex& index, Index neighbours)
    : points_(points), index_(index) {
  Components joined(weights.rows());
  joined.join_all(weights);
  component_ = joined.roots();
  Index apart = 0;
  for (RowId node = 0; node < component_.size(); ++node) apart += component_[node] == node;

  // Each round at least halves the components.
  while (apart > 1) {
    const std::vector<RowId> component = joined.roots();
    std::set<std::pair<RowId, RowId>> linked;
    for (const std::vector<Gap>& gaps : nearest_components(points, index, component, neighbours))
      for (const Gap& gap : gaps) {
        if (gap.width > 2 * gaps.front().width) break;
        if (linked.insert(std::minmax(component[gap.from], component[gap.to])).second) gaps_.push_back(gap);
        apart -= joined.join(gap.from, gap.to);
      }
  }
  std::ranges::stable_sort(gaps_, {}, &Gap::width);
}

std::span<const Gap> Bridges::within_reach(std::span<const RowId> sources) const {
  const auto point = [&](RowId node) { return points_.row(index_.row_of_node[node]); };
  const Index nodes = std::ssize(component_);
  Components joined(nodes);
  for (const RowId node : sources) joined.join(component_[node], component_[sources.front()]);
  const auto reached = [&] { return joined.root(component_[sources.front()]); };

  // The span is the diameter of a ball about the mean of the sources' components.
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(points_.cols());
  double count = 0;
  for (RowId node = 0; node < nodes; ++node)
    if (joined.root(component_[node]) == reached()) {
      sum += point(node).cast<double>();
      ++count;
    }
  const Eigen::RowVectorXf centre = (sum / count).cast<float>();
  std::vector<float> radius(nodes);
  for (RowId node = 0; node < nodes; ++node) {
    float& of_set = radius[joined.root(component_[node])];
    of_set = std::max(of_set, (point(node) - centre).norm());
  }

  auto gap = gaps_.begin();
  for (; gap != gaps_.end() && gap->width <= 2 * radius[reached()]; ++gap) {
    const RowId a = joined.root(component_[gap->from]);
    const RowId b = joined.root(component_[gap->to]);
    joined.join(a, b);
    radius[joined.root(a)] = std::max(radius[a], radius[b]);
  }
  return {gaps_.begin(), gap};
}

void Bridges::add_to(SparseMatrix& weights, std::span<const RowId> sources) const {
  if (gaps_.empty() || sources.empty()) return;
  // Local scaling: a gap is measured by the narrowest ones of the components at its ends.
  std::vector<float> narrowest(component_.size(), INFINITY);
  std::vector<std::pair<RowId, Entry>> edges;
  for (const auto& [from, to, width] : within_reach(sources)) {
    float closeness = 1;
    for (const RowId end : {component_[from], component_[to]}) {
      narrowest[end] = std::min(narrowest[end], width);
      if (narrowest[end] < width) closeness *= narrowest[end] / width;
    }
    const float weight = strongest_bridge * std::max(closeness * closeness, faintest_bridge);
    edges.emplace_back(from, Entry{to, weight});
    edges.emplace_back(to, Entry{from, weight});
  }
  std::ranges::stable_sort(edges, {}, &std::pair<RowId, Entry>::first);

  SparseMatrix bridged;
  bridged.entries.reserve(weights.entries.size() + edges.size());
  auto edge = edges.begin();
  for (RowId node = 0; node < weights.rows(); ++node, bridged.end_row()) {
    bridged.entries.insert(bridged.entries.end(), weights.row(node).begin(), weights.row(node).end());
    for (; edge != edges.end() && edge->first == node; ++edge) bridged.entries.push_back(edge->second);
  }
  weights = std::move(bridged);
}

}  // namespace labelmesh::math
