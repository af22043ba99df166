#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "io/bytes.hpp"

namespace labelmesh::io {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

enum class Access {
  usual,
  owner_only,
  durable,  ///< usual, and on the disk before it takes its name, so that a power cut leaves the old file or the new
  private_record,  ///< owner_only and durable, and its name is on the disk too before the call returns
};

constexpr bool is_private(Access access) { return access == Access::owner_only || access == Access::private_record; }

/// Writes a file, and its folders, so that it appears whole or not at all, even if the process is killed.
void write_file(const std::filesystem::path& file, std::string_view content, Access access = Access::usual);

/// As above, for content in several parts.
void write_file(const std::filesystem::path& file, std::span<const ByteView> parts, Access access = Access::usual);

/// The whole content. Throws an InputError if the file cannot be read.
std::string read_file(const std::filesystem::path& file);

/// As read_file, and also throws if anyone but the file's owner may read it.
std::string read_secret(const std::filesystem::path& file);

/// Throws an InputError unless this process could write results to the folder, which need not exist yet.
/// `key` is the setting that names another.
void require_writable(const std::filesystem::path& folder, std::string_view key = "job.output");

}  // namespace labelmesh::io
