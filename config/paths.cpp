#include "config/paths.hpp"

namespace labelmesh::config {

std::filesystem::path normal_path(const std::filesystem::path& path) {
  std::filesystem::path normal;
  for (const auto& name : path) {
    std::error_code unreadable;
    // A normal path may end in a slash, with which a link would count as its target.
    if (name == ".." && is_symlink(normal.has_filename() ? normal : normal.parent_path(), unreadable))
      if (auto target = canonical(normal, unreadable); !unreadable) normal = std::move(target);
    normal = (normal / name).lexically_normal();
  }
  return normal;
}

}  // namespace labelmesh::config
