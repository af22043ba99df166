#pragma once

#include <mutex>
#include <optional>

#include "actors/monitor/observer.hpp"
#include "config/cluster.hpp"
#include "tools/report/row_digest.hpp"

namespace labelmesh::tools {

/// Writes report.html when a job that has labelled or trained ends well. Any thread may use it.
class Reporter {
 public:
  explicit Reporter(const config::Cluster& cluster) : cluster_(cluster) {}

  /// Keeps what the report will show of a job's rows.
  void remember(const pipeline::Outcome& outcome);

  /// Writes on the event `finished`, so that the listeners after this one find the file.
  void on_event(const io::Json& event, const actors::Observer& observer);

 private:
  const config::Cluster& cluster_;
  std::mutex mutex_;
  std::optional<RowDigest> rows_;
};

}  // namespace labelmesh::tools
