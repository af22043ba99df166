#include "messages/part.hpp"

#include <caf/binary_deserializer.hpp>
#include <caf/sec.hpp>
#include <caf/serializer.hpp>

namespace labelmesh::messages {

caf::error Slice::save(caf::serializer& sink) const {
  if (auto error = sink(total, offset)) return error;
  return sink.apply_raw(bytes.size(), const_cast<std::uint8_t*>(bytes.data()));
}

caf::error Slice::load(caf::deserializer& source) {
  auto* frame = dynamic_cast<caf::binary_deserializer*>(&source);
  if (!frame) return caf::sec::invalid_argument;
  if (auto error = source(total, offset)) return error;
  // The bytes are the rest of the frame, so there is no count to distrust.
  const auto rest = frame->remainder();
  const auto* first = reinterpret_cast<const std::uint8_t*>(rest.data());
  owner = std::make_shared<io::Bytes>(first, first + rest.size());
  bytes = *owner;
  frame->skip(bytes.size());
  return caf::none;
}

}  // namespace labelmesh::messages
