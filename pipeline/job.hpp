#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// Throws an InputError if the settings ask for work that no node may do, or there is no site.
void check_job(const config::Cluster& cluster);

/// The first three steps, or their checkpoints.
Outcome build_graph(JobContext& job);

/// Labels every row, and fills the job's summary.
Outcome run_job(JobContext& job);

/// Does `work`. If that throws, the job's summary gets the status and the reason.
void attempt(JobContext& job, const std::function<void(JobContext&)>& work);

}  // namespace labelmesh::pipeline
