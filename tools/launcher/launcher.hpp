#pragma once

#include "actors/node.hpp"
#include "io/events.hpp"

namespace labelmesh::tools {

/// Provisions the cluster if need be, starts its nodes, restarts those that die, shows the job's progress, and leaves
/// no process behind. Calls `succeeded` with the summary of each job that does. Returns the exit status.
int launch_cluster(const config::Cluster& cluster, actors::Launch launch,
                   const std::function<void(const io::Json& summary)>& succeeded);

}  // namespace labelmesh::tools
