#pragma once

#include "pipeline/context.hpp"

namespace labelmesh::pipeline {

/// Measures the data and the cluster, and puts the forecasts and a recommendation into the job's summary. It builds
/// the graph and times rounds on it, but labels nothing.
void plan_job(JobContext& job);

}  // namespace labelmesh::pipeline
