#pragma once

#include "io/release/members.hpp"
#include "io/release/site_columns.hpp"

namespace labelmesh::io {

/// A site's groups, after they were brought up to date with its files.
struct GroupUpdate {
  SiteColumns columns;
  std::vector<RowId> row_of_stored;     ///< today's row for each stored one; no_row if it has gone
  std::vector<RowId> subject_row;       ///< for each of today's rows, the first stored row of its subject; or no_row
  Index waiting = 0;                    ///< new subjects that are too few for a group
  std::string upheaval;                 ///< what has changed so much that the steward should be asked; usually nothing
  std::vector<std::uint64_t> row_keys;  ///< as in SiteRelease
};

/// Applies the rules for releases over time to `store`, which is empty before the first release.
GroupUpdate update_groups(StoredGroups& store, const SiteData& data, const config::Data& options, Index least);

}  // namespace labelmesh::io
