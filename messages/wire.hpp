#pragma once

#include <string_view>

#include "io/trust/certificates.hpp"

namespace labelmesh::messages {

/// Nodes of different versions refuse each other in the TLS handshake. Raise it when a wire type changes.
inline constexpr std::string_view protocol = "labelmesh/4";

/// A longer message travels in several parts.
inline constexpr std::size_t max_part_bytes = 1 << 20;

/// Every struct that crosses the network has a static member `wire` of this type. A connection is closed if it
/// carries a message that its certificate's role may not send.
struct Wire {
  std::string_view name;
  io::Role sender;
  bool confirmed_at_once = false;  ///< other messages are confirmed many at a time
};

/// What a message holds, as a site's audit log names it.
template <class T>
std::string_view content_of(const T&) {
  return T::wire.name;
}

template <class... Types>
struct TypeList {};

}  // namespace labelmesh::messages
