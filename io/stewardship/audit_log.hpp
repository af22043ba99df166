#pragma once

#include <mutex>

#include "io/journal.hpp"

namespace labelmesh::io {

/// A site's record of its jobs, and of all that it has sent. Any thread may use it. A call that cannot write its line
/// throws, so that nothing leaves unrecorded.
class AuditLog {
 public:
  static constexpr int version = 1;
  static constexpr std::string_view file_name = "audit.jsonl";

  /// In the site's folder of results.
  explicit AuditLog(const std::filesystem::path& folder) : file_(folder / file_name) {}

  /// The lines that follow belong to this job, until it has ended.
  void begin_job(std::uint64_t job, const Json& fields);
  void end_job(const std::string& status);

  /// What is sent from now on follows from the release of this hash.
  void set_release(const std::string& hash, const std::string& description);

  void add(std::string_view event, const Json& fields, Access access = Access::usual);

  /// Call it before the message leaves.
  void sent(std::string_view what, const std::string& recipient, ByteView payload);

 private:
  const std::filesystem::path file_;
  std::recursive_mutex mutex_;
  Json job_;
  Json release_;
};

}  // namespace labelmesh::io
