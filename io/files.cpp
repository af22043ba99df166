#include "io/files.hpp"

#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "config/error.hpp"

namespace labelmesh::io {

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

void write_file(const std::filesystem::path& file, std::string_view content, Access access) {
  const ByteView whole = as_bytes(content);
  write_file(file, {&whole, 1}, access);
}

void write_file(const std::filesystem::path& file, std::span<const ByteView> parts, Access access) {
  const auto folder = std::filesystem::absolute(file).parent_path();
  // The draft's name is fixed, so the next attempt replaces what a killed process left.
  const auto draft = folder / ("." + file.filename().string() + ".draft");
  const auto require = [&](bool done) {
    if (done) return;
    const std::string cause = std::strerror(errno);
    unlink(draft.c_str());
    throw std::runtime_error(
        fmt::format("cannot write {}: {}; check the folder's permissions and free space", file.string(), cause));
  };
  std::error_code shown_by_open;
  std::filesystem::create_directories(folder, shown_by_open);
  unlink(draft.c_str());
  const int mode = access == Access::owner_only ? 0600 : 0666;
  Descriptor out(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  require(static_cast<bool>(out));
  for (ByteView rest : parts)
    while (!rest.empty()) {
      const auto written = write(out.get(), rest.data(), rest.size());
      require(written > 0);
      rest = rest.subspan(written);
    }
  require(close(out.release()) == 0);
  require(rename(draft.c_str(), file.c_str()) == 0);
}

std::string read_file(const std::filesystem::path& file) {
  const Descriptor in(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  char block[1 << 16];
  ssize_t count = -1;
  while (in && (count = read(in.get(), block, sizeof block)) > 0) content.append(block, count);
  if (count < 0) throw InputError("cannot read {}: {}; check the path", file.string(), std::strerror(errno));
  return content;
}

}  // namespace labelmesh::io
