#pragma once

#include "io/data/site_data.hpp"
#include "io/release/stored_groups.hpp"

namespace labelmesh::io {

/// The hashes of some rows' names, and of their content if there are `features`.
std::vector<RowKey> keys_of_rows(const SiteData& data, const math::Features* features, const config::Data& options,
                                 std::span<const RowId> rows);

/// How common each band's values are among some rows.
class BandFrequencies {
 public:
  explicit BandFrequencies(Index bands) : bands_(bands), counts_(bands << 16) {}

  void add(const RowKey& key);

  /// The chance that another subject agrees with `known`, one of those rows, in the bands in which `other` does. It is
  /// taken to be the product of the bands' frequencies.
  double chance(const RowKey& known, const RowKey& other) const;

  double rows() const { return rows_; }

 private:
  Index bands_;
  std::vector<RowId> counts_;
  double rows_ = 0;
};

/// A site's rows as they are today, by their hashes.
struct RowKeys {
  /// `identifying` holds the rows in the columns that count as their content.
  RowKeys(const SiteData& data, const math::Features& identifying, const config::Data& options);

  std::vector<RowKey> keys;
  std::vector<RowId> order;  ///< of the rows, which does not depend on their order in the file
  Index bands = 0;           ///< that hold a column

  /// Whether another subject could hardly have this row's content by chance, so that an equal row is a copy of it.
  std::vector<std::uint8_t> unique_content;
};

}  // namespace labelmesh::io
