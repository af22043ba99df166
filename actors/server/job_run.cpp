#include "actors/server/job_run.hpp"

#include <spdlog/spdlog.h>

#include "actors/job/stages.hpp"

namespace labelmesh::actors {
namespace {

std::filesystem::path checkpoint_folder(const ServerNode& shared) { return shared.output.path() / ".checkpoints"; }

}  // namespace

messages::JobEnded failed_job(std::uint64_t number, int exit_status, const std::string& status,
                              const std::string& reason, io::Json summary) {
  summary.update({{"status", status}, {"error", reason}});
  return {number, exit_status, io::to_text(summary)};
}

messages::JobEnded run_on_cluster(ServerNode& shared, Crew& crew, std::uint64_t number) {
  JobContext job(shared.node.cluster, crew, shared.events, checkpoint_folder(shared));
  try {
    shared.work(job);
    return {number, 0, io::to_text(job.summary)};
  } catch (const InputError& error) {
    return failed_job(number, 2, "bad input", error.what(), job.summary);
  } catch (const Unconverged& error) {
    return failed_job(number, 1, error.status, error.what(), job.summary);
  } catch (const std::bad_alloc&) {
    return failed_job(number, 1, "failed", "the server has run out of memory; give its host more", job.summary);
  } catch (const std::exception& error) {
    return failed_job(number, 1, "failed", error.what(), job.summary);
  }
}

bool may_resume(const messages::JobEnded& ended) {
  return ended.exit_status == 1 && io::Json::parse(ended.summary)["status"] != "aborted";
}

void drop_checkpoints(const ServerNode& shared) {
  std::error_code ignored;
  remove_all(checkpoint_folder(shared), ignored);
}

void record_end(ServerNode& shared, const messages::JobEnded& ended, std::int64_t restarts, Time began) {
  io::Json summary{{"version", 1}, {"status", "converged"}, {"rounds", 0}, {"restarts", restarts}};
  summary.update(io::Json::parse(ended.summary));
  summary["seconds"]["total"] = rounded(seconds_since(began));
  const auto [sent, received] = shared.network.traffic();
  summary["bytes"] = {{"sent", sent}, {"received", received}};

  int exit_status = ended.exit_status;
  try {
    if (exit_status == 0) shared.output.succeed(summary);
  } catch (const std::exception& error) {
    exit_status = 1;
    summary.update({{"status", "failed"}, {"error", error.what()}});
  }
  shared.exit_status = exit_status;
  if (!may_resume(ended)) drop_checkpoints(shared);
  try {
    if (exit_status != 0) shared.output.fail(summary);
  } catch (const std::exception& error) {
    spdlog::warn(error.what());
  }
  shared.events.add("finished", {{"exit_status", exit_status}, {"summary", summary}});
}

}  // namespace labelmesh::actors
