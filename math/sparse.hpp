#pragma once

#include <algorithm>

#include "math/types.hpp"

namespace labelmesh::math {

struct Entry {
  RowId column;
  float value;
};

/// Compressed rows. A row's entries are in no particular order, and those of one column add up.
struct SparseMatrix {
  std::vector<std::uint32_t> starts{0};  ///< where each row starts in `entries`, then their number
  std::vector<Entry> entries;

  Index rows() const { return std::ssize(starts) - 1; }
  std::span<const Entry> row(Index i) const { return {entries.data() + starts[i], entries.data() + starts[i + 1]}; }
  std::span<Entry> row(Index i) { return {entries.data() + starts[i], entries.data() + starts[i + 1]}; }

  /// Whether a matrix that came from outside has this shape, and can be read without harm.
  bool is_sound(Index wanted_rows, Index columns) const {
    return rows() == wanted_rows && std::ranges::is_sorted(starts) && starts.back() == entries.size() &&
           std::ranges::all_of(entries, [&](const Entry& entry) { return entry.column < columns; });
  }

  /// Makes a row of the entries appended since the last one.
  void end_row() { starts.push_back(entries.size()); }

  /// Appends a row of the values that are not 0.
  void add_row(const Eigen::Ref<const Vector>& values) {
    for (RowId column = 0; column < values.size(); ++column)
      if (values[column] != 0) entries.push_back({column, values[column]});
    end_row();
  }

  static void fields(auto& self, auto&& field) {
    field("starts", self.starts);
    field("entries", self.entries);
  }
};

}  // namespace labelmesh::math
