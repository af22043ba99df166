#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace labelmesh::config {

struct Address {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;
};

/// Reads "host:port" or "[v6]:port".
std::optional<Address> parse_address(std::string_view text);
std::string to_string(const Address& address);

}  // namespace labelmesh::config
