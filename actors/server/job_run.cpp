#include "actors/server/job_run.hpp"

#include <spdlog/spdlog.h>

#include "io/answers/last_results.hpp"
#include "io/journal.hpp"
#include "pipeline/job.hpp"
#include "pipeline/json.hpp"

namespace labelmesh::actors {
namespace {

std::filesystem::path checkpoint_folder(const ServerNode& shared) { return shared.output.path() / ".checkpoints"; }

io::Json history_line(const io::Json& summary) {
  std::int64_t given = 0;
  for (const io::Json& site : summary.at("sites")) given += site.at("given").get<std::int64_t>();
  io::Json line{{"version", 1},
                {"time", std::floor(io::wall_clock())},
                {"started_by", summary.at("started_by")},
                {"given", given}};
  if (summary.contains("changed")) line["changed"] = summary["changed"];
  const io::Json estimate = summary.value("estimate", io::Json::object());
  for (const auto* key : {"accuracy", "rms_error", "low", "high", "held_out"})
    if (estimate.contains(key)) line["estimate"][key] = estimate[key];
  return line;
}

}  // namespace

messages::JobEnded end_of(std::uint64_t number, const pipeline::Summary& summary) {
  return {number, exit_status(summary.status), io::to_text(to_json(summary))};
}

messages::JobEnded run_on_cluster(ServerNode& shared, pipeline::Executor& executor, std::uint64_t number) {
  const auto log = [&](const pipeline::Event& event) { add_to_log(event, shared.events); };
  pipeline::JobContext job(shared.node.cluster, executor, log, checkpoint_folder(shared));
  if (shared.node.launch.stay) job.earlier = &shared.last_outcome;
  attempt(job, shared.work);
  return end_of(number, job.summary);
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
  summary["bytes"] = {{"sent", sent - shared.traffic_before.sent},
                      {"received", received - shared.traffic_before.received}};
  summary["started_by"] = shared.started_by;

  int exit_status = ended.exit_status;
  try {
    if (exit_status == 0) shared.output.succeed(summary);
    if (exit_status == 0 && shared.node.launch.job == JobKind::run)
      io::append_record(shared.output.path() / io::history_file_name, history_line(summary));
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
