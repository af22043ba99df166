#include "io/bytes.hpp"

#include <memory>

#include <xxhash.h>

namespace labelmesh::io {

std::uint64_t checksum(ByteView bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t checksum(const std::vector<ByteView>& parts) {
  const std::shared_ptr<XXH3_state_t> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  for (const ByteView part : parts) XXH3_64bits_update(state.get(), part.data(), part.size());
  return XXH3_64bits_digest(state.get());
}

}  // namespace labelmesh::io
