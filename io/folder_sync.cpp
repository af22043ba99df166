#include "io/folder_sync.hpp"

#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "io/files.hpp"

namespace labelmesh::io {

void sync_folder(const std::filesystem::path& folder) {
  const Descriptor handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Neither a folder that may not be listed can be synced, nor one on some network file systems.
  if (handle ? fsync(handle.get()) != 0 && errno != EINVAL : errno != EACCES)
    throw std::runtime_error(
        fmt::format("cannot write {} to its disk: {}; check the disk", folder.string(), std::strerror(errno)));
}

}  // namespace labelmesh::io
