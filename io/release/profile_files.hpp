#pragma once

#include <filesystem>

#include "io/data/schema.hpp"

namespace labelmesh::io {

/// Writes each site's mean and deviation in each column into a site's folder: as columns.csv, and as columns.html, the
/// part of the report that the server may not see. If the schema does not hold them, it removes these files.
void write_profiles(const std::filesystem::path& folder, const Schema& schema);

}  // namespace labelmesh::io
