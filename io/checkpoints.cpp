#include "io/checkpoints.hpp"

#include "io/files.hpp"

namespace labelmesh::io {
namespace {

struct CheckpointHeader {
  std::array<char, 16> format{"labelmesh check"};
  std::uint64_t version = 1;
  std::uint64_t identity = 0;
  std::uint64_t checksum = 0;
};

}  // namespace

void Checkpoints::write(std::string_view name, std::vector<ByteView> parts) const {
  const Bytes header = pack(CheckpointHeader{.identity = identity_, .checksum = checksum(parts)});
  parts.insert(parts.begin(), header);
  write_file(folder_ / name, parts, Access::owner_only);
}

std::optional<std::string> Checkpoints::read(std::string_view name) const {
  if (!exists(folder_ / name)) return std::nullopt;
  std::string content = read_file(folder_ / name);
  const auto body = as_bytes(content).subspan(std::min(content.size(), sizeof(CheckpointHeader)));
  if (!content.starts_with(as_text(pack(CheckpointHeader{.identity = identity_, .checksum = checksum(body)}))))
    return std::nullopt;
  content.erase(0, sizeof(CheckpointHeader));
  return content;
}

}  // namespace labelmesh::io
