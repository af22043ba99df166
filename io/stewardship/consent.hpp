#pragma once

#include "config/cluster.hpp"
#include "io/events.hpp"

/// What a site's steward has agreed to, and what is waiting for them.
namespace labelmesh::io {

/// Who takes part in a job, and the settings that bear on what they learn of the site.
struct Exposure {
  /// With the clients that the site's own cluster file lists.
  static Exposure of(const config::Cluster& cluster, const config::Client& site);

  /// In what this gives more away than `agreed` does, such as "east takes part".
  std::vector<std::string> beyond(const Exposure& agreed) const;

  std::vector<std::string> sites;  ///< the others
  std::vector<std::string> workers;
  std::int64_t min_group = 0;
  std::int64_t sites_see = 0;  ///< as config::SitesSee
  bool sites_see_labelled = false;
  bool gradients_of_rows = false;
  std::string subject_column;
  std::string label_column;
  std::vector<std::string> ignore_columns;
  std::string groups_file;  ///< as stated. With another, the rows would be grouped anew.
};

/// A question to the steward.
struct ApprovalRequest {
  std::string job;  ///< its kind
  std::string started_by;
  Exposure exposure;
  std::vector<std::string> changes;  ///< beyond what has been agreed
  std::string release;               ///< its hash, if that needs approval
  std::string holds;                 ///< what that release holds

  /// The same for each request to send this release to these participants, in this kind of job.
  std::string key() const;
};

/// The files of one site. They lie where no cluster file can move them, unless that folder cannot be written.
class ConsentStore {
 public:
  ConsentStore(const config::Cluster& cluster, const config::Client& site);

  /// These throw an InputError if a file is damaged.
  std::optional<Exposure> agreed() const;
  bool has_approved(const ApprovalRequest& request) const;
  std::optional<ApprovalRequest> pending() const;

  void agree_to(const Exposure& exposure) const;
  void ask(const ApprovalRequest& request) const;

  /// Each of these settles the pending request.
  void approve(const ApprovalRequest& request) const;
  void withdraw() const;

 private:
  std::filesystem::path record_;
  std::filesystem::path request_;
};

}  // namespace labelmesh::io
