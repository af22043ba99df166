#pragma once

#include "actors/job/context.hpp"

namespace labelmesh::actors {

/// Measures the data and the cluster, and puts the forecasts and a recommendation into the job's summary. It builds
/// the graph and times rounds on it, but labels nothing.
void plan_job(JobContext& job);

}  // namespace labelmesh::actors
