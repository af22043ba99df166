#pragma once

#include <memory>

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/error.hpp>
#include <caf/fwd.hpp>
#include <caf/typed_actor.hpp>

#include "io/bytes.hpp"
#include "messages/wire.hpp"

/// The three shapes of message that CAF sees. Its serializer is slow on arrays and hangs on an infinity, so a wire
/// struct is packed first and crosses it as raw bytes.
namespace labelmesh::messages {

/// Consecutive bytes of a packed message.
struct Slice {
  std::uint64_t total = 0;   ///< the size of the whole
  std::uint64_t offset = 0;  ///< where these bytes belong in it
  std::shared_ptr<const io::Bytes> owner;
  io::ByteView bytes;

  caf::error save(caf::serializer& sink) const;
  caf::error load(caf::deserializer& source);
};

/// A slice of a packed T.
template <class T>
struct Part {
  Slice slice;
};

/// Confirms the receipt of so many bytes of parts, which opens the sender's window again.
struct Ack {
  std::uint64_t bytes = 0;
};

/// A message between actors of one process. It is never serialized, and has one receiver.
template <class T>
struct Local {
  std::shared_ptr<T> value;
};

template <class T>
caf::error inspect(caf::serializer& sink, Part<T>& part) {
  return part.slice.save(sink);
}

template <class T>
caf::error inspect(caf::deserializer& source, Part<T>& part) {
  return part.slice.load(source);
}

template <class Inspector>
auto inspect(Inspector& inspector, Ack& ack) {
  return inspector(ack.bytes);
}

template <class T>
using Remote = caf::reacts_to<Part<T>>;

template <class T>
using Here = caf::reacts_to<Local<T>>;

/// The handle of a typed actor. All messages are one-way: a request to a dead node would only time out.
template <class... Signatures>
using Interface = caf::typed_actor<caf::reacts_to<Ack>, Signatures...>;

}  // namespace labelmesh::messages

template <class T>
struct caf::allowed_unsafe_message_type<labelmesh::messages::Local<T>> : std::true_type {};
