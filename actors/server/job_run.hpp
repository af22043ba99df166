#pragma once

#include "actors/server/cluster_crew.hpp"

namespace labelmesh::actors {

/// Does one job on the calling thread, and says how it ended.
messages::JobEnded run_on_cluster(ServerNode& shared, Crew& crew, std::uint64_t number);

/// The end of a job that did not succeed. `summary` holds what is known so far.
messages::JobEnded failed_job(std::uint64_t number, int exit_status, const std::string& status,
                              const std::string& reason, io::Json summary = io::Json::object());

/// Whether a later run may go on from this job's checkpoints.
bool may_resume(const messages::JobEnded& ended);
void drop_checkpoints(const ServerNode& shared);

/// Writes the summary and the last event, and drops checkpoints that no later run should resume from.
void record_end(ServerNode& shared, const messages::JobEnded& ended, std::int64_t restarts, Time began);

}  // namespace labelmesh::actors
