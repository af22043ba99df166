#pragma once

#include <string>
#include <string_view>

namespace labelmesh::config {

/// What one node or console needs of a valid cluster file, as a cluster file that lies in its kit. It has all settings,
/// but of the other clients only the names, and what kind of data they hold.
std::string node_part(std::string_view cluster_text, std::string_view name);

}  // namespace labelmesh::config
