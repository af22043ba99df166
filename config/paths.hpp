#pragma once

#include <filesystem>

namespace labelmesh::config {

/// The path without "." and "name/..", and still naming the same file. After a symbolic link, ".." leads to the folder
/// above the link's target, which lexically_normal does not know.
std::filesystem::path normal_path(const std::filesystem::path& path);

}  // namespace labelmesh::config
