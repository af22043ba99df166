#pragma once

#include "io/release/site_release.hpp"

namespace labelmesh::io {

/// Writes a release for its steward to read: groups.csv and columns.csv, which are what may leave the site, and
/// members.csv, which does not.
void write_release(const std::filesystem::path& folder, const SiteRelease& made, const SiteData& data,
                   const config::Data& options);

}  // namespace labelmesh::io
