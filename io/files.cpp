#include "io/files.hpp"

#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/error.hpp"
#include "io/folder_sync.hpp"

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
  const int mode = is_private(access) ? 0600 : 0666;
  // Where the file system allows it, the draft has no name until it is whole.
  Descriptor out(open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
  const bool nameless = static_cast<bool>(out);
  if (!nameless) out = Descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  require(static_cast<bool>(out));
  for (ByteView rest : parts)
    while (!rest.empty()) {
      const auto written = write(out.get(), rest.data(), rest.size());
      require(written > 0);
      rest = rest.subspan(written);
    }
  if (access >= Access::durable) require(fdatasync(out.get()) == 0);
  const std::string handle = fmt::format("/proc/self/fd/{}", out.get());
  if (nameless) require(linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0);
  require(close(out.release()) == 0);
  require(rename(draft.c_str(), file.c_str()) == 0);
  if (access == Access::private_record) sync_folder(folder);
}

std::string read_file(const std::filesystem::path& file) {
  const Descriptor in(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  if (struct stat status{}; in && fstat(in.get(), &status) == 0 && S_ISREG(status.st_mode))
    content.reserve(status.st_size);
  char block[1 << 16];
  ssize_t count = -1;
  while (in && (count = read(in.get(), block, sizeof block)) > 0) content.append(block, count);
  if (count < 0) throw InputError("cannot read {}: {}; check the path", file.string(), std::strerror(errno));
  return content;
}

std::string read_secret(const std::filesystem::path& file) {
  using std::filesystem::perms;
  std::string content = read_file(file);
  if ((status(file).permissions() & (perms::group_all | perms::others_all)) != perms::none)
    throw InputError(
        "{0} is open to other users; run `chmod 600 {0}`, and replace the key if one of them may have read it. "
        "If its disk keeps no permissions, move it, or set privacy.kits to a folder on another",
        file.string());
  return content;
}

void require_writable(const std::filesystem::path& folder, std::string_view key) {
  auto nearest = absolute(folder);
  for (std::error_code unreadable; !exists(nearest, unreadable);) nearest = nearest.parent_path();
  if (!is_directory(nearest) || access(nearest.c_str(), W_OK) != 0)
    throw InputError("cannot write to {}; set {} to another folder", folder.string(), key);
}

}  // namespace labelmesh::io
