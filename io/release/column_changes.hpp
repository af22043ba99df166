#pragma once

#include "io/release/members.hpp"
#include "io/release/site_columns.hpp"

namespace labelmesh::io {

struct ColumnChanges {
  bool rescaled = false;
  std::string most_withdrawn;  ///< a column that has lost most of its cells at once; empty if none has
};

/// Brings the stored cells in line with today's values, without ever computing a released one again.
///
/// A cell is withdrawn if a value behind it has changed. A column that was renamed, rescaled or copied keeps its stored
/// cells, in the new unit; computed afresh, they would show each edit since. A column that is new gets cells, except in
/// groups with an edited member, as it may be derived from the edited column.
/// Afterwards, each of `columns` has its stored column.
ColumnChanges follow_columns(StoredGroups& store, SiteColumns& columns, const Members& members, Index least);

/// Takes today's values as those that later edits are judged against.
void note_values(StoredGroups& store, const SiteColumns& columns, const Members& members);

}  // namespace labelmesh::io
