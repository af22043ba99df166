#pragma once

#include "actors/server/cluster_executor.hpp"

namespace labelmesh::actors {

/// Does one job on the calling thread, and says how it ended.
messages::JobEnded run_on_cluster(ServerNode& shared, pipeline::Executor& executor, std::uint64_t number);

messages::JobEnded end_of(std::uint64_t number, const pipeline::Summary& summary);

/// Whether a later run may go on from this job's checkpoints.
bool may_resume(const messages::JobEnded& ended);
void drop_checkpoints(const ServerNode& shared);

/// Writes the summary and the last event, and drops checkpoints that no later run should resume from.
void record_end(ServerNode& shared, const messages::JobEnded& ended, std::int64_t restarts, Time began);

}  // namespace labelmesh::actors
