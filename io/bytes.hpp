#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace labelmesh::io {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

inline ByteView as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// A fast checksum, to notice damage and change. It does not resist an attacker.
std::uint64_t checksum(ByteView bytes, std::uint64_t seed = 0);

/// The checksum of the parts joined.
std::uint64_t checksum(const std::vector<ByteView>& parts);

}  // namespace labelmesh::io
