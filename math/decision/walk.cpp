#include "math/decision/walk.hpp"

#include <utility>

namespace labelmesh::math {

Walk::Walk(const SparseMatrix& weights, const Regions& regions)
    : weights_(weights), regions_(regions), place_(weights.rows()) {}

void Walk::leave(RowId start, Index pushes) {
  for (const Entry& visited : under_way_) place_[visited.column] = 0;
  under_way_.clear();
  start_ = start;
  returned_ = 0;
  push(start, 1);
  while (pushes > 0) {
    float total = 0;
    float largest = 0;
    for (const Entry& visited : under_way_) {
      total += visited.value;
      largest = std::max(largest, visited.value);
    }
    if (total < 1e-3F) break;
    const Index known = std::ssize(under_way_);
    const float threshold = std::min(2 * total / float(known), largest / 2);
    for (Index i = 0; i < known && pushes > 0; ++i)
      if (under_way_[i].value >= threshold) {
        push(under_way_[i].column, std::exchange(under_way_[i].value, 0));
        --pushes;
      }
  }
}

void Walk::push(RowId node, float chance) {
  const float scale = chance * regions_.survival() / (degree_of(weights_, node) + 1e-30F);
  for (const Entry& edge : weights_.row(node)) {
    RowId& place = place_[edge.column];
    if (place != 0) {
      under_way_[place - 1].value += scale * edge.value;
    } else if (regions_.of(edge.column) != Regions::none) {
      under_way_.push_back({edge.column, scale * edge.value});
      place = under_way_.size();
    } else if (edge.column == start_) {
      returned_ += scale * edge.value;
    }
  }
}

}  // namespace labelmesh::math
