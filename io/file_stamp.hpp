#pragma once

#include <array>
#include <filesystem>

namespace labelmesh::io {

/// Tells whether a file has been written, replaced, made or removed since a moment.
class FileStamp {
 public:
  explicit FileStamp(std::filesystem::path file);

  /// True also if that cannot be ruled out, as the file was being written at that very moment.
  bool may_have_changed() const { return fresh_ || has_changed(); }
  bool has_changed() const { return FileStamp(file_).marks_ != marks_; }

 private:
  std::filesystem::path file_;
  std::array<std::int64_t, 5> marks_{};  ///< all 0 unless it is a regular file
  bool fresh_ = false;
};

}  // namespace labelmesh::io
