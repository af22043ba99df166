#pragma once

#include "io/release/recognition.hpp"

namespace labelmesh::io {

/// The members of the stored groups, as today's rows.
struct Members {
  /// A withdrawn group has none.
  Members(const StoredGroups& store, std::span<const RowId> row_of_stored);

  math::Partition rows;      ///< of each member; none for one that has gone
  math::Partition of_group;  ///< the members of each stored group
};

/// Withdraws each group that has lost a member, or whose members have turned out to be one subject.
void withdraw_broken_groups(StoredGroups& store, std::span<const RowId> row_of_stored, const RowKeys& today);

}  // namespace labelmesh::io
