#pragma once

#include "actors/job/job.hpp"

namespace labelmesh::actors {

/// Runs the cluster's job in this process and thread, by the same stages but with no actors and no code, and returns
/// its summary. It reads every site's files, so it serves trials: the baselines of pooled rows and of a site alone.
io::Json run_solo(const config::Cluster& cluster);

}  // namespace labelmesh::actors
