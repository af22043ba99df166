#pragma once

#include <boost/endian/conversion.hpp>
#include <caf/io/basp/message_type.hpp>
#include <caf/io/basp/version.hpp>
#include <caf/message_id.hpp>
#include <caf/node_id.hpp>

#include "actors/transport/frame_guard.hpp"

/// Frames of CAF's protocol, built by hand.
namespace labelmesh::test {

using Operation = caf::io::basp::message_type;

template <class Number>
std::string big_endian(Number number) {
  boost::endian::native_to_big_inplace(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

inline std::string frame_header(Operation operation, std::uint32_t size, std::uint64_t data = 0,
                                std::uint64_t source = 0, std::uint64_t destination = 0) {
  return std::string{char(operation), 0, 0, 0} + big_endian(size) + big_endian(data) + big_endian(source) +
         big_endian(destination);
}

/// A valid node id, with a host that is all `fill`.
inline std::string node_id_text(char fill) {
  return big_endian(static_cast<std::uint64_t>(caf::node_id::default_data::class_id)) + big_endian(std::uint32_t{1}) +
         std::string(20, fill);
}

inline actors::NodeId node_id(char fill) {
  actors::NodeId id{};
  std::ranges::copy(node_id_text(fill), id.begin());
  return id;
}

inline std::string greeting_frame(char fill) {
  return frame_header(Operation::client_handshake, 32, caf::io::basp::version) + node_id_text(fill);
}

/// A message of one value, whose type CAF knows by this name.
inline std::string message_frame(const std::string& type, const std::string& value, std::uint64_t destination) {
  const std::string payload = std::string{0, 0, 0, char(4 + type.size())} + "@<>+" + type + value;
  return frame_header(Operation::direct_message, payload.size(), caf::make_message_id().integer_value(), 77,
                      destination) +
         payload;
}

/// A message within a message, `depth` times over. CAF reads it by recursion.
inline std::string nested_frame(int depth, std::uint64_t destination) {
  std::string inner;
  for (int level = 0; level < depth; ++level) inner += std::string{0, 0, 12} + "@<>+@message";
  return message_frame("@message", inner, destination);
}

/// The one part of a small wire struct.
inline std::string whole_part(const std::string& packed) {
  return big_endian(std::uint64_t{packed.size()}) + big_endian(std::uint64_t{0}) + packed;
}

}  // namespace labelmesh::test
