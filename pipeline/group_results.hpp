#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// For each site, what the graph says of its own groups, and which of them it should review. A site that has released
/// its rows gets only the second.
std::vector<io::SiteResult> group_results(const Outcome& outcome);

}  // namespace labelmesh::pipeline
