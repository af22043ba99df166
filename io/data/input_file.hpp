#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace labelmesh::io {

/// The bytes that a user's file had at one moment, unpacked if it is gzipped. Copies share them.
class InputFile {
 public:
  InputFile() = default;

  /// Throws an InputError if the file cannot be read, or is past a limit.
  explicit InputFile(const std::filesystem::path& file);

  /// Bytes that stand for a file of this name.
  InputFile(std::string name, std::string content);

  const std::string& name() const { return name_; }
  std::string_view content() const { return {bytes_.get(), size_}; }

  /// The same file as UTF-8. A byte-order mark overrules `encoding`, which is a name that iconv knows.
  InputFile decoded(std::string encoding) const;

 private:
  void load(const std::filesystem::path& file);
  void copy(int descriptor, std::size_t size);
  void drain(int descriptor);
  void unpack();

  std::string name_;
  std::shared_ptr<const char> bytes_;
  std::size_t size_ = 0;
};

/// Throws the InputError for a file that does not fit in memory.
[[noreturn]] void refuse_for_memory(const std::string& file);

}  // namespace labelmesh::io
