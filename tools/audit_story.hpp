#pragma once

#include <filesystem>

namespace labelmesh::tools {

/// An audit log for a person, job by job. Unless it is told `in_full`, what was sent is added up by its kind and its
/// recipient. Throws an InputError if a line is damaged.
std::string audit_story(const std::filesystem::path& file, bool in_full);

}  // namespace labelmesh::tools
