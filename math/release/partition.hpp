#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// Disjoint sets of numbered items, such as the rows of each subject or the subjects of each group.
struct Partition {
  static constexpr RowId none = ~RowId{0};

  std::vector<RowId> starts{0};  ///< where each set starts in `items`, then their number
  std::vector<RowId> items;

  /// The sets 0 to `count` − 1, each with its items in rising order. An item of the set `none` is left out.
  static Partition of(std::span<const RowId> set_of_item, Index count);

  Index count() const { return std::ssize(starts) - 1; }
  Index size(Index set) const { return starts[set + 1] - starts[set]; }
  std::span<const RowId> operator[](Index set) const { return std::span(items).subspan(starts[set], size(set)); }

  void add(std::span<const RowId> set) {
    items.insert(items.end(), set.begin(), set.end());
    starts.push_back(items.size());
  }
};

}  // namespace labelmesh::math
