#pragma once

#include "actors/job/stages.hpp"

namespace labelmesh::actors {

/// Throws an InputError if the settings ask for work that no node may do, or there is no site.
void check_job(const config::Cluster& cluster);

/// The first three steps, or their checkpoints.
Outcome build_graph(JobContext& job);

/// Labels every row, and fills the job's summary.
Outcome run_job(JobContext& job);

}  // namespace labelmesh::actors
