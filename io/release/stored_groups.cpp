#include "io/release/stored_groups.hpp"

#include <algorithm>

#include "math/kernels/release.hpp"

namespace labelmesh::io {

double StoredGroups::mean(Index group, Index column) const {
  return codes(group, column) == math::no_code ? NAN : grid(group, column).value(codes(group, column));
}

math::Grid StoredGroups::latest_grid(Index column) const {
  for (Index batch = std::ssize(batches) - 1; batch >= 0; --batch)
    if (batches[batch][column].subjects > 0) return batches[batch][column];
  return {};
}

Index StoredGroups::released_groups() const {
  return std::ranges::count_if(groups, [](const StoredGroup& group) { return group.size > 0; });
}

void StoredGroups::withdraw(Index group) {
  groups[group].size = 0;
  codes.row(group).setConstant(math::no_code);
  hashes.row(group).setZero();
}

void StoredGroups::add_columns(std::span<const GroupColumn> added) {
  if (added.empty()) return;
  columns.insert(columns.end(), added.begin(), added.end());
  for (auto& grids : batches) grids.resize(columns.size());
  codes.conservativeResizeLike(MeanCodes::Constant(codes.rows(), std::ssize(columns), math::no_code));
  hashes.conservativeResizeLike(CellHashes::Zero(hashes.rows(), std::ssize(columns)));
}

}  // namespace labelmesh::io
