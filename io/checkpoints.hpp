#pragma once

#include <filesystem>
#include <optional>

#include "io/archive.hpp"

namespace labelmesh::io {

/// What a job has computed so far, to resume from after a crash. A checkpoint counts only if it is whole, of a known
/// version, and was made from the same data and settings, for which `identity` stands.
class Checkpoints {
 public:
  Checkpoints(std::filesystem::path folder, std::uint64_t identity) : folder_(std::move(folder)), identity_(identity) {}

  template <class T>
  void save(std::string_view name, const T& value) const {
    // Large arrays go to the file from where they lie.
    std::vector<ByteView> parts;
    std::vector<Bytes> copies;
    auto collect = [&](const void* data, std::size_t size) {
      const ByteView bytes(static_cast<const std::uint8_t*>(data), size);
      parts.push_back(size > 64 ? bytes : ByteView(copies.emplace_back(bytes.begin(), bytes.end())));
    };
    archive::write(value, collect);
    write(name, std::move(parts));
  }

  template <class T>
  std::optional<T> load(std::string_view name) const {
    const auto bytes = read(name);
    if (!bytes) return std::nullopt;
    try {
      return unpack<T>(as_bytes(*bytes));
    } catch (const Malformed&) {
      return std::nullopt;
    }
  }

 private:
  void write(std::string_view name, std::vector<ByteView> parts) const;
  std::optional<std::string> read(std::string_view name) const;

  std::filesystem::path folder_;
  std::uint64_t identity_;
};

}  // namespace labelmesh::io
