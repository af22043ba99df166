#pragma once

#include <filesystem>

namespace labelmesh::io {

/// Puts on the disk which names a folder holds, so that a power cut undoes no creation, renaming or removal in it.
void sync_folder(const std::filesystem::path& folder);

}  // namespace labelmesh::io
