#pragma once

#include <unordered_map>

#include "math/kernels/release.hpp"

namespace labelmesh::io {

class SiteData;

/// How a row is found again after its file has been sorted or edited.
struct RowMark {
  std::string id;            ///< as a value key; empty if it has none
  math::BandHashes bands{};  ///< of its cells, the label apart. An edit changes one band, and so does a new column.
  std::uint32_t copy = 0;    ///< its place among the rows that have the same id and cells
  std::uint8_t leeway = 0;   ///< so many bands may change before another row of that day could be taken for it
};

/// A site's rows, by their marks. Refers to the data.
class RowMarks {
 public:
  explicit RowMarks(const SiteData& data);

  RowMark mark(RowId row) const;

  /// Nothing if the row has gone, or if it is not clear which of today's it is.
  std::optional<RowId> find(const RowMark& mark) const;

  /// For each row, a hash of its id, or else of its cells.
  std::vector<std::uint64_t> keys() const;

 private:
  std::string id_of(RowId row) const;

  const SiteData& data_;
  std::vector<math::BandHashes> bands_;
  std::unordered_map<std::string, std::vector<RowId>> by_id_;
};

}  // namespace labelmesh::io
