#include "math/given.hpp"

#include <algorithm>

namespace labelmesh::math {

Given average_labels(std::vector<NodeLabel> labels, Index columns) {
  std::ranges::sort(labels, {},
                    [](const NodeLabel& label) { return std::tuple(label.node, label.column, label.value); });
  Given given;
  for (const NodeLabel& label : labels)
    if (given.nodes.empty() || given.nodes.back() != label.node) given.nodes.push_back(label.node);
  given.values = Matrix::Zero(std::ssize(given.nodes), columns);
  auto label = labels.begin();
  for (Index i = 0; i < given.values.rows(); ++i) {
    float count = 0;
    const auto first = label;
    for (; label != labels.end() && label->node == given.nodes[i]; ++label, ++count)
      given.values(i, label->column) += label->value;
    given.values.row(i) /= count;
    given.counts.push_back(count);
    float& variance = given.variances.emplace_back();
    for (const NodeLabel& each : std::span(first, label))
      variance += std::pow(each.value - given.values(i, 0), 2.F) / count;
  }
  return given;
}

}  // namespace labelmesh::math
