#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/binary_deserializer.hpp>
#include <caf/io/basp/header.hpp>

#include "actors/transport/window.hpp"
#include "actors/transport/wire_types.hpp"
#include "io/archive.hpp"
#include "io/release/profile.hpp"
#include "messages/wire_types.hpp"
#include "pipeline/site/agreement.hpp"
#include "tests/support/frames.hpp"

// Any bytes from an admitted peer end in a message, a dropped frame or a closed connection. They take the way of real
// ones: through the frame guard, CAF's deserializer, the joining of parts and the unpacking of wire structs.
namespace labelmesh::test {
namespace {

caf::actor_system& fuzzed_system() {
  static auto* system = [] {
    auto* settings = new caf::actor_system_config;
    settings->set("scheduler.policy", caf::atom("testing"));
    actors::register_wire_types(*settings);
    return new caf::actor_system(*settings);
  }();
  return *system;
}

template <class T>
void unpack_if(const caf::message& message, actors::Assembly& assembly) {
  if (!message.match_elements<messages::Part<T>>()) return;
  if (const auto bytes = assembly.add(message.get_as<messages::Part<T>>(0).slice))
    if (io::pack(io::unpack<T>(*bytes)).size() != bytes->size()) std::abort();
}

void deliver(const std::vector<char>& payload, actors::Assembly& assembly) {
  caf::binary_deserializer source(fuzzed_system(), payload);
  std::vector<caf::strong_actor_ptr> stages;
  caf::message message;
  if (source(stages, message)) return;
  [&]<class... T>(messages::TypeList<T...>) { (unpack_if<T>(message, assembly), ...); }(messages::WireTypes());
}

void receive(std::string_view stream, io::Role role, bool dialled) try {
  actors::FrameGuard guard({role, dialled, node_id('s'), [](const auto&) { return true; }, [](auto) { return true; }});
  actors::Assembly assembly;
  while (stream.size() >= actors::FrameGuard::header_size) {
    const std::size_t end = actors::FrameGuard::header_size + guard.payload_size(io::as_bytes(stream));
    if (end > stream.size()) return;
    std::vector<char> header(stream.begin(), stream.begin() + actors::FrameGuard::header_size);
    std::vector<char> payload(stream.begin() + actors::FrameGuard::header_size, stream.begin() + end);
    if (guard.admit(header, payload) && Operation(header[0]) == Operation::direct_message) deliver(payload, assembly);
    stream.remove_prefix(end);
  }
} catch (const actors::FrameGuard::Violation&) {
} catch (const io::Malformed&) {
}

template <class T>
void unpack_as(io::ByteView bytes) try {
  if (io::pack(io::unpack<T>(bytes)).size() != bytes.size()) std::abort();
} catch (const io::Malformed&) {
}

/// The kept samples are bare messages. What sites seal for each other is read in the same way.
void unpack_as_each(io::ByteView bytes) {
  const auto each = [&]<class... T>(messages::TypeList<T...>) { (unpack_as<T>(bytes), ...); };
  each(messages::WireTypes());
  each(messages::TypeList<pipeline::Agreement, pipeline::LabelledMeans, io::Survey, io::Profile>());
}

}  // namespace
}  // namespace labelmesh::test

/// The first byte says how much of a valid stream is put around the rest, and the second chooses a wire type.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace labelmesh;
  static const auto wires = []<class... T>(messages::TypeList<T...>) {
    return std::array{T::wire...};
  }(messages::WireTypes());
  test::unpack_as_each({bytes, size});
  if (size < 2) return 0;
  const messages::Wire wire = wires.at(bytes[1] % wires.size());
  const int depth = bytes[0] % 8;
  std::string stream(bytes + 2, bytes + size);
  if (depth >= 4) stream = test::whole_part(stream);
  if (depth >= 3) stream = test::message_frame(std::string(wire.name), stream, 1);
  if (depth >= 2) stream = test::greeting_frame('c') + stream;
  test::receive(stream, wire.sender, depth == 0);
  return 0;
}
