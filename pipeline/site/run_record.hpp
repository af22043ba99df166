#pragma once

#include "io/data/label_file.hpp"
#include "io/release/site_release.hpp"
#include "math/decision/decision.hpp"

namespace labelmesh::pipeline {

/// Keeps a run's results for the review page and the next run, and adds a line to the site's history. Returns how many
/// labels have changed since the last run, or -1 if there was none.
std::int64_t record_run(const std::filesystem::path& folder, const io::SiteData& data, const io::SiteRelease& made,
                        io::SiteResult rows, const math::Estimate& estimate);

}  // namespace labelmesh::pipeline
