#include "actors/transport/frame_guard.hpp"

#include <algorithm>

#include <boost/endian/conversion.hpp>
#include <caf/io/basp/header.hpp>
#include <caf/io/basp/message_type.hpp>
#include <caf/message_id.hpp>
#include <caf/node_id.hpp>

#include "actors/transport/wire_types.hpp"
#include "messages/wire.hpp"

namespace labelmesh::actors {
namespace {

using Operation = caf::io::basp::message_type;
using boost::endian::load_big_u32;
using boost::endian::load_big_u64;

/// Offsets in a BASP header, whose numbers are big-endian.
enum HeaderField { operation_at = 0, flags_at = 3, size_at = 4, data_at = 8, source_at = 16, destination_at = 24 };

/// Each sending actor costs us a proxy for as long as it lives.
constexpr std::size_t max_senders = 4096;

/// A caf::error that stands for none: a code and a category of 0, and an empty message.
constexpr std::string_view no_reason("\0\0\0\0\0\0\0\0\0\0\0\3@<>", 15);

void require_frame(bool fine, const char* otherwise) {
  if (!fine) throw FrameGuard::Violation(otherwise);
}

io::ByteView view_of(const std::vector<char>& bytes) { return io::as_bytes({bytes.data(), bytes.size()}); }

}  // namespace

std::size_t FrameGuard::payload_size(io::ByteView header) const {
  const auto operation = Operation(header[operation_at]);
  const std::size_t size = load_big_u32(&header[size_at]);
  const auto greeting = rules_.dialled ? Operation::server_handshake : Operation::client_handshake;
  require_frame(peer_id_ || operation == greeting, "data before the greeting");
  require_frame(operation == greeting || operation == Operation::direct_message || operation == Operation::heartbeat ||
                    operation == Operation::monitor_message || operation == Operation::down_message,
                "a kind of frame that is not allowed");
  require_frame(size <= (operation == Operation::direct_message ? max_payload : 4096), "an oversized frame");
  require_frame((size == 0) == (operation == Operation::heartbeat), "a frame of the wrong size");
  return size;
}

bool FrameGuard::admit(std::vector<char>& header, std::vector<char>& payload) {
  switch (Operation(header[operation_at])) {
    case Operation::direct_message:
      return check_message(view_of(header), view_of(payload));
    case Operation::monitor_message:
      check_route(view_of(payload));
      return true;
    case Operation::down_message:
      check_route(view_of(payload));
      // The reason can nest messages without end, and we do not use it.
      payload.resize(2 * sizeof(NodeId));
      payload.insert(payload.end(), no_reason.begin(), no_reason.end());
      boost::endian::store_big_u32(reinterpret_cast<std::uint8_t*>(&header[size_at]), payload.size());
      return true;
    case Operation::heartbeat:
      return true;
    default:
      require_frame(!peer_id_ || !rules_.dialled, "a second greeting");
      check_greeting(view_of(payload));
      return true;
  }
}

void FrameGuard::check_greeting(io::ByteView payload) {
  // A server adds the list of its one protocol, its actor's id and an empty list of signatures.
  const std::string protocols = std::string{1, char(messages::protocol.size())} + std::string(messages::protocol);
  require_frame(payload.size() == sizeof(NodeId) + (rules_.dialled ? protocols.size() + 8 + 1 : 0),
                "a malformed greeting");
  require_frame(
      !rules_.dialled || (io::as_text(payload.subspan(sizeof(NodeId))).starts_with(protocols) && payload.back() == 0),
      "a malformed greeting");
  NodeId id;
  std::copy_n(payload.begin(), id.size(), id.begin());
  // The id is its kind, a process id and a host id. CAF takes zeros for "no node".
  const bool valid = load_big_u64(id.data()) == static_cast<std::uint64_t>(caf::node_id::default_data::class_id) &&
                     load_big_u32(&id[8]) != 0 &&
                     std::any_of(id.begin() + 12, id.end(), [](auto byte) { return byte != 0; });
  require_frame(valid && id != rules_.own_id && (peer_id_ ? id == *peer_id_ : rules_.claim(id)),
                "a node id that is not its own");
  peer_id_ = id;
}

void FrameGuard::check_route(io::ByteView payload) const {
  require_frame(payload.size() >= 2 * sizeof(NodeId) &&
                    std::equal(peer_id_->begin(), peer_id_->end(), payload.begin()) &&
                    std::equal(rules_.own_id.begin(), rules_.own_id.end(), payload.begin() + sizeof(NodeId)),
                "a frame from or for a third node");
}

bool FrameGuard::check_message(io::ByteView header, io::ByteView payload) {
  // CAF greets each new node's SpawnServ by name, and does well without an answer.
  if ((header[flags_at] & caf::io::basp::header::named_receiver_flag) != 0) return false;
  require_frame(load_big_u64(&header[data_at]) == caf::make_message_id().integer_value(), "a request or a response");

  // An empty forwarding stack, a type number of 0, then the length of "@<>+" and the one type's name.
  constexpr std::string_view tuple = "@<>+";
  const std::string_view text = io::as_text(payload);
  require_frame(text.size() > 4 && text.starts_with(std::string_view("\0\0\0", 3)) && payload[3] < 128,
                "a malformed message");
  const std::string_view type = text.substr(4, payload[3]);
  require_frame(type.starts_with(tuple) && may_send(rules_.role, type.substr(tuple.size())),
                "a message that its role may not send");

  const std::uint64_t sender = load_big_u64(&header[source_at]);
  senders_.insert(sender);
  require_frame(sender != 0 && senders_.size() <= max_senders, "a message without a proper sender");
  return rules_.reachable(load_big_u64(&header[destination_at]));
}

}  // namespace labelmesh::actors
