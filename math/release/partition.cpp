#include "math/release/partition.hpp"

#include <numeric>

namespace labelmesh::math {

Partition Partition::of(std::span<const RowId> set_of_item, Index count) {
  Partition sets{std::vector<RowId>(count + 1)};
  for (const RowId set : set_of_item)
    if (set != none) ++sets.starts[set + 1];
  std::partial_sum(sets.starts.begin(), sets.starts.end(), sets.starts.begin());
  sets.items.resize(sets.starts.back());
  std::vector<RowId> next = sets.starts;
  for (RowId item = 0; item < set_of_item.size(); ++item)
    if (set_of_item[item] != none) sets.items[next[set_of_item[item]]++] = item;
  return sets;
}

}  // namespace labelmesh::math
