#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace labelmesh::test {

/// A temporary folder that is removed with everything in it.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Writes a file, and its folders, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

  /// The content of a file, or nothing if it is absent.
  std::string read(const std::filesystem::path& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace labelmesh::test
