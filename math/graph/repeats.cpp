#include "math/graph/repeats.hpp"

#include <bit>
#include <string_view>

#include "math/parallel.hpp"

namespace labelmesh::math {

std::vector<RowId> first_copies(const Matrix& points) {
  const auto bytes = [&](Index row) {
    return std::string_view(reinterpret_cast<const char*>(&points(row, 0)), points.cols() * sizeof(float));
  };
  std::vector<std::size_t> hashes(points.rows());
  parallel_for(points.rows(), 16384, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) hashes[row] = std::hash<std::string_view>()(bytes(row));
  });

  constexpr RowId free = ~RowId{0};
  std::vector<RowId> table(std::bit_ceil(2 * hashes.size() + 1), free);
  std::vector<RowId> firsts(hashes.size());
  for (RowId row = 0; row < hashes.size(); ++row) {
    std::size_t slot = hashes[row] & (table.size() - 1);
    while (table[slot] != free && (hashes[table[slot]] != hashes[row] || bytes(table[slot]) != bytes(row)))
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == free) table[slot] = row;
    firsts[row] = table[slot];
  }
  return firsts;
}

}  // namespace labelmesh::math
