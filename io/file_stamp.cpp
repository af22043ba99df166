#include "io/file_stamp.hpp"

#include <sys/stat.h>

#include "io/events.hpp"

namespace labelmesh::io {

FileStamp::FileStamp(std::filesystem::path file) : file_(std::move(file)) {
  struct stat status {};
  if (stat(file_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  marks_ = {std::int64_t(status.st_dev), std::int64_t(status.st_ino), status.st_size, nanoseconds(status.st_mtim),
            nanoseconds(status.st_ctim)};
  // Two writes within one tick of the file system's clock get the same time.
  const double tick = status.st_ctim.tv_nsec == 0 ? 2 : 0.011;
  fresh_ = std::abs(wall_clock() - 1e-9 * double(nanoseconds(status.st_ctim))) < tick;
}

}  // namespace labelmesh::io
