#include "math/narrow.hpp"

#include <bit>

namespace labelmesh::math {

void round_to_narrow(Matrix& matrix) {
  for (float& value : std::span(matrix.data(), matrix.size()))
    value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x8000) & 0xffff0000);
}

Compact compact(const Matrix& matrix) {
  NarrowMatrix narrow(matrix.rows(), matrix.cols());
  std::uint16_t* to = narrow.data();
  std::uint32_t all_bits = 0;
  for (const float value : std::span(matrix.data(), matrix.size())) {
    all_bits |= std::bit_cast<std::uint32_t>(value);
    *to++ = std::bit_cast<std::uint32_t>(value) >> 16;
  }
  if ((all_bits & 0xffff) != 0) return matrix;
  return narrow;
}

Matrix widen(Compact compact) {
  if (auto* wide = std::get_if<Matrix>(&compact)) return std::move(*wide);
  const auto& narrow = std::get<NarrowMatrix>(compact);
  Matrix wide(narrow.rows(), narrow.cols());
  float* to = wide.data();
  for (const std::uint32_t half : std::span(narrow.data(), narrow.size())) *to++ = std::bit_cast<float>(half << 16);
  return wide;
}

Compact gather_compact(const Compact& from, std::span<const RowId> rows) {
  const auto gather = [&]<class Numbers>(const Numbers& all) -> Compact {
    Numbers gathered(std::ssize(rows), all.cols());
    // Neighbours sit together, so most rows come in long runs.
    for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
      while (end < rows.size() && rows[end] == rows[end - 1] + 1) ++end;
      std::copy_n(all.data() + rows[first] * all.cols(), (end - first) * all.cols(),
                  gathered.data() + first * all.cols());
    }
    return gathered;
  };
  return std::visit(gather, from);
}

}  // namespace labelmesh::math
