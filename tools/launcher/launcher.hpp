#pragma once

#include "actors/node.hpp"
#include "io/events.hpp"

namespace labelmesh::tools {

/// Takes the cluster as its file was when the job began.
using Succeeded = std::function<void(const config::Cluster&, const io::Json& summary)>;

/// Provisions the cluster if need be, starts its nodes, restarts those that die, shows the job's progress, and leaves
/// no process behind. Calls `succeeded` with the summary of each job that does. Returns the exit status.
int launch_cluster(const config::Cluster& cluster, actors::Launch launch, const Succeeded& succeeded);

}  // namespace labelmesh::tools
