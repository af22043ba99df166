#pragma once

#include "config/policy.hpp"
#include "io/release/site_release.hpp"
#include "io/stewardship/audit_log.hpp"
#include "io/stewardship/consent.hpp"
#include "messages/membership.hpp"

namespace labelmesh::pipeline {

/// The terms of a new job on this cluster.
messages::JobTerms terms_of(const config::Cluster& cluster, std::string kind, std::string started_by);

/// Decides, by a site's policy and by what its steward has agreed to, whether it takes part in one job. It records that
/// in the audit log. A "no" is a Refusal.
class Gatekeeper {
 public:
  /// Pauses for a moment, and says whether the job still waits.
  using Wait = std::function<bool()>;

  /// Judges all that needs no data. A site that its own people run takes nothing new unasked. Refers to its arguments.
  Gatekeeper(const config::Cluster& cluster, const config::Client& site, bool started_by_hand, io::AuditLog& audit,
             const messages::JobTerms& terms);

  /// Returns when this release may be sent.
  void clear(const io::SiteRelease& made, const Wait& wait);

 private:
  void require_policy(const messages::JobTerms& terms) const;
  void find_changes();
  [[noreturn]] void refuse(const std::string& reason) const;
  std::string approve_command() const;

  const config::Cluster& cluster_;
  const config::Client& site_;
  io::AuditLog& audit_;
  config::Policy policy_;
  io::ConsentStore consent_;
  io::ApprovalRequest request_;
};

}  // namespace labelmesh::pipeline
