#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>

#include "io/bytes.hpp"
#include "io/trust/certificates.hpp"

namespace labelmesh::actors {

/// A node id as CAF serializes it.
using NodeId = std::array<std::uint8_t, 32>;

/// Stands between one connection and CAF, which trusts its peers with everything: it allocates what a header claims,
/// recurses into nested messages, relays to third nodes and delivers exit messages to any actor. The guard passes
/// only the frames of CAF's protocol (BASP) that labelmesh uses, in their order, from the role that may send them.
class FrameGuard {
 public:
  static constexpr std::size_t header_size = 32;
  static constexpr std::size_t max_payload = (1 << 20) + 128;

  struct Violation : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  struct Rules {
    io::Role role;  ///< of the peer
    bool dialled;   ///< whether we dialled, so that the peer greets as a server
    NodeId own_id;
    std::function<bool(const NodeId&)> claim;      ///< binds the peer's node id to this connection, if it is free
    std::function<bool(std::uint64_t)> reachable;  ///< whether other nodes may send to the actor of this id
  };

  explicit FrameGuard(Rules rules) : rules_(std::move(rules)) {}

  /// The size of the payload that follows this header. Throws a Violation.
  std::size_t payload_size(io::ByteView header) const;

  /// Whether to pass the frame on, which may have been rewritten, or to drop it. Throws a Violation.
  bool admit(std::vector<char>& header, std::vector<char>& payload);

 private:
  void check_greeting(io::ByteView payload);
  void check_route(io::ByteView payload) const;
  bool check_message(io::ByteView header, io::ByteView payload);

  Rules rules_;
  std::optional<NodeId> peer_id_;
  std::set<std::uint64_t> senders_;
};

}  // namespace labelmesh::actors
