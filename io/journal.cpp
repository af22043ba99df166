#include "io/journal.hpp"

#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "config/error.hpp"
#include "io/folder_sync.hpp"

namespace labelmesh::io {

namespace {

/// Sound JSON that ends too early, perhaps in the zeros of a power cut. Other damage must not pass in silence.
bool is_cut_short(std::string_view line) {
  line = line.substr(0, line.find('\0'));
  try {
    std::ignore = Json::parse(line);
    return false;
  } catch (const Json::parse_error& error) {
    return error.byte > line.size();
  } catch (const Json::exception&) {
    return false;
  }
}

}  // namespace

bool mend_last_line(const Descriptor& opened, const std::filesystem::path& file) {
  const off_t size = lseek(opened.get(), 0, SEEK_END);
  if (char last = 0; size <= 0 || pread(opened.get(), &last, 1, size - 1) != 1 || last == '\n') return true;
  const std::string content = read_file(file);
  const std::size_t start = content.rfind('\n') + 1;
  if (!is_cut_short(std::string_view(content).substr(start))) return write(opened.get(), "\n", 1) == 1;
  return ftruncate(opened.get(), off_t(start)) == 0;
}

void append_record(const std::filesystem::path& file, const Json& record, Access access) {
  const auto require = [&](bool done) {
    if (!done)
      throw std::runtime_error(fmt::format("cannot write {}: {}; check the folder's permissions and free space",
                                           file.string(), std::strerror(errno)));
  };
  const auto open_file = [&] {
    return Descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, is_private(access) ? 0600 : 0666));
  };
  Descriptor out = open_file();
  if (std::error_code shown_by_open; !out) {
    create_directories(file.parent_path(), shown_by_open);
    out = open_file();
  }
  require(static_cast<bool>(out));
  flock(out.get(), LOCK_EX);

  require(mend_last_line(out, file));
  const std::string line = to_text(record) + '\n';
  const off_t size = lseek(out.get(), 0, SEEK_END);
  errno = ENOSPC;  // the cause of a short write
  require(write(out.get(), line.data(), line.size()) == std::ssize(line));
  if (access < Access::durable) return;
  require(fdatasync(out.get()) == 0);
  if (size == 0) sync_folder(absolute(file).parent_path());
}

void read_records(const std::filesystem::path& file, const std::function<void(const Json&)>& take) {
  if (!exists(file)) return;
  const std::string content = read_file(file);
  std::string_view rest = content;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const bool unfinished = line.size() == rest.size();
    rest.remove_prefix(line.size() + !unfinished);
    if (line.find_first_not_of(" \t\r") == std::string_view::npos || (unfinished && is_cut_short(line))) continue;
    const auto refuse = [&] {
      throw InputError("{}:{}: the line is not as labelmesh wrote it; restore the file, or remove the line",
                       file.string(), number);
    };
    try {
      const Json record = Json::parse(line, [&](int depth, Json::parse_event_t, Json&) {
        if (depth > 8) refuse();
        return true;
      });
      if (!record.is_object()) refuse();
      take(record);
    } catch (const Json::exception&) {
      refuse();
    }
  }
}

}  // namespace labelmesh::io
