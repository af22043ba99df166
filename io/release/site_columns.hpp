#pragma once

#include "io/data/site_data.hpp"
#include "io/release/stored_groups.hpp"

namespace labelmesh::io {

/// The columns that a site could release today, as it sees them alone. Refers to the data.
struct SiteColumns {
  SiteColumns(const SiteData& data, const StoredGroups& store, const config::Data& options);

  Survey survey;
  std::vector<GroupColumn> list;
  std::unique_ptr<math::Features> rows;  ///< with a column for each of `list`
  std::vector<double> origins;           ///< that have been taken off those; empty for 0
  math::ScalingOptions scaling;
  std::vector<Index> stored;  ///< for each of `list`, its place among the stored columns; -1 while it has none

  Index count() const { return std::ssize(list); }

  /// Those of `list` that have no stored column.
  std::vector<Index> unknown() const;

  /// The stored columns that none of `list` stands for.
  std::vector<Index> absent(const StoredGroups& store) const;

  /// The rows in the columns that identify them, and in those columns' first units, in which rows that have gone are
  /// remembered. Where as many columns have come as gone, they are taken to be renamed.
  std::unique_ptr<math::Features> identifying(const StoredGroups& store) const;
};

/// The column_key of each.
std::vector<std::string> keys_of(std::span<const GroupColumn> columns);

/// One text for all spellings of a column's name.
std::string column_key(const std::string& name, const std::optional<std::string>& category);

}  // namespace labelmesh::io
