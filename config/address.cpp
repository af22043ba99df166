#include "config/address.hpp"

#include <charconv>

#include <fmt/format.h>

namespace labelmesh::config {

std::optional<Address> parse_address(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) return std::nullopt;
  Address address{std::string(text.substr(0, colon))};
  if (address.host.starts_with('[') && address.host.ends_with(']')) address.host = text.substr(1, colon - 2);
  const auto [end, error] = std::from_chars(text.data() + colon + 1, text.data() + text.size(), address.port);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return address;
}

std::string to_string(const Address& address) {
  const bool v6 = address.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", v6 ? "[" + address.host + "]" : address.host, address.port);
}

}  // namespace labelmesh::config
