#pragma once

#include "io/release/site_columns.hpp"

/// From subjects to the cells of their groups. Columns are in the order of SiteColumns.
namespace labelmesh::io {

/// Each column's grid for a batch of subjects.
std::vector<math::Grid> choose_grids(const math::Features& subjects, const SiteColumns& columns,
                                     const StoredGroups& store, Index least);

/// The lower and the upper caps.
std::pair<Vector, Vector> caps_of(std::span<const math::Grid> grids);

struct GroupCells {
  MeanCodes codes;
  CellHashes hashes;
};

/// Each group's capped and rounded means, and the hashes of the values behind them. Without grids, only the hashes.
GroupCells group_cells(const math::Features& rows, const math::Partition& subjects, const math::Partition& groups,
                       std::span<const math::Grid> grids = {}, bool unit_length = false, Index least = 0);

}  // namespace labelmesh::io
