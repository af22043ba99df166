#pragma once

#include "io/release/recognition.hpp"
#include "io/release/site_columns.hpp"

/// The two ways in which groups come to be.
namespace labelmesh::io {

/// Groups the newcomers among themselves, if there are at least `least`, and stores their rows and means.
void group_newcomers(StoredGroups& store, const SiteColumns& columns, const RowKeys& today, Recognition& known,
                     Index least);

/// Merges stored groups until each has at least `least` subjects, if there are so many in all. A merged mean comes
/// from the stored means, not from the rows. Returns whether any were merged; their hashes are then out of date.
bool merge_small_groups(StoredGroups& store, const SiteColumns& columns, Index least);

}  // namespace labelmesh::io
