#pragma once

#include <filesystem>
#include <string_view>

namespace labelmesh::config {

/// Throws an InputError if a TOML text has a dotted name of very many parts, or brackets within very many others.
/// toml++ recurses once for each, and would overflow its stack.
void require_shallow_nesting(std::string_view text, const std::filesystem::path& file);

}  // namespace labelmesh::config
