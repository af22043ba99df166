#include "tools/report/reporter.hpp"

#include <spdlog/spdlog.h>

#include "tools/report/report.hpp"

namespace labelmesh::tools {

void Reporter::remember(const pipeline::Outcome& outcome) {
  RowDigest rows = digest_rows(outcome);
  const std::scoped_lock lock(mutex_);
  rows_ = std::move(rows);
}

void Reporter::on_event(const io::Json& event, const actors::Observer& observer) {
  if (event["event"].get_ref<const std::string&>() != "finished") return;
  const std::scoped_lock lock(mutex_);
  const auto rows = std::exchange(rows_, std::nullopt);
  const io::Json& summary = event["summary"];
  if (event["exit_status"] != 0 || !(rows || summary.contains("training"))) return;
  const auto file = cluster_.job.output / "report.html";
  try {
    io::write_file(file, render_report({summary, observer.view(messages::whole_history), cluster_.settings,
                                        rows ? &*rows : nullptr}));
  } catch (const std::exception& error) {
    // The results stand without it, but an earlier report would pass for theirs.
    spdlog::warn("there is no report: {}", error.what());
    std::error_code ignored;
    remove(file, ignored);
  }
}

}  // namespace labelmesh::tools
