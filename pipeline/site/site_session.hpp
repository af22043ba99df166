#pragma once

#include "io/file_stamp.hpp"
#include "pipeline/site/gatekeeper.hpp"
#include "pipeline/site/site.hpp"

namespace labelmesh::pipeline {

/// A site over many jobs. Each job gets the files as they are when it begins, and only what has changed is read again.
class SiteSession {
 public:
  /// Refers to the kit and the audit log. A site that was started by hand also follows its own cluster file.
  SiteSession(config::Cluster cluster, std::string name, const io::Kit& kit, bool started_by_hand, io::AuditLog& audit);

  /// Reads the files before any job asks for them. Returns whether they can be used; if not, the log says why.
  bool prepare();

  /// Decides on a job, unless it is the current one. If the site cannot take part, each request gets the reason.
  void begin(const messages::JobTerms& terms, const Gatekeeper::Wait& wait);

  messages::Reply answer(const messages::Request& request);

  void work_ahead() {
    if (!failure_) site_->work_ahead();
  }

 private:
  void follow_cluster_file();
  void read_what_has_changed();
  bool rows_have_changed() const;

  config::Cluster cluster_;
  std::string name_;
  const io::Kit& kit_;
  bool started_by_hand_;
  io::AuditLog& audit_;
  std::optional<io::FileStamp> groups_file_;
  std::vector<io::FileStamp> row_files_;
  std::vector<io::FileStamp> label_files_;
  std::unique_ptr<Site> site_;
  std::optional<messages::Failure> unusable_;  ///< what `prepare` has found
  std::uint64_t job_ = 0;
  std::optional<messages::Failure> failure_ = messages::Failure{false, "it was not told the terms of the job"};
};

}  // namespace labelmesh::pipeline
