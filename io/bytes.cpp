#include "io/bytes.hpp"

#include <xxhash.h>

namespace labelmesh::io {

std::uint64_t checksum(ByteView bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace labelmesh::io
