#pragma once

#include <optional>

#include "io/events.hpp"

namespace labelmesh::io {

/// The summary in an output folder, if it is that of a job that succeeded.
std::optional<Json> summary_of_results(const std::filesystem::path& folder);

/// The server's files in a job's output folder. A failed run leaves the results of an earlier one as they were, and
/// puts its own summary and events under failed/.
class OutputFolder {
 public:
  /// Makes the folder and locks it. Throws an InputError if that is not possible, or if another job holds it.
  explicit OutputFolder(std::filesystem::path folder);

  const std::filesystem::path& path() const { return folder_; }

  /// Sets earlier events aside, unless this is the same run after a crash, and directs `events` here.
  void begin(EventLog& events, bool same_run) const;

  void succeed(const Json& summary) const;

  /// Returns where the summary went.
  std::filesystem::path fail(const Json& summary) const;

 private:
  std::filesystem::path folder_;
  Descriptor lock_;
};

}  // namespace labelmesh::io
