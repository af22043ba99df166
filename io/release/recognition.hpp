#pragma once

#include "io/release/row_keys.hpp"

namespace labelmesh::io {

inline constexpr RowId no_row = ~RowId{0};

/// Which of today's rows the store knows.
struct Recognition {
  std::vector<RowId> row_of_stored;  ///< no_row for a stored row that has gone
  math::Partition newcomers;         ///< the rows of each subject that was never released
};

/// Finds each stored row again: by its id and content, then by either, and then as the most alike of the rows that are
/// left. A row that was released under one id and comes back under another, or with a few cells changed, must not be
/// released again: two means that share all members but one give that one away.
///
/// A row without an id that closely resembles a member is that member, edited. Any other likeness is held back, and is
/// added to the store in no group.
Recognition recognise_rows(StoredGroups& store, const RowKeys& today);

}  // namespace labelmesh::io
