#pragma once

#include "io/data/labels.hpp"
#include "io/data/schema.hpp"
#include "io/events.hpp"
#include "io/release/profile.hpp"
#include "io/trust/kit.hpp"
#include "pipeline/site/gatekeeper.hpp"
#include "tools/check/findings.hpp"

namespace labelmesh::tools {

/// What a client finds on its own host.
struct Inspection {
  Findings findings;
  double memory = 0;  ///< bytes
  bool has_rows = false;
  io::Survey survey;
  io::Profile profile;
  io::SiteLabels labels;  ///< how often each was given, but not where
  bool fully_labelled = false;
  std::uint64_t key_tag = 0;  ///< equal for equal site keys; 0 if it has none
};

/// A check is a job like any other to a site's policy and its audit log.
class CheckGate {
 public:
  /// `waits` is called once, if the check has to wait for the site's steward.
  CheckGate(const config::Cluster& cluster, const config::Client& site, std::string started_by,
            std::function<void()> waits);

  /// Each of these throws a Refusal.
  void admit();
  void clear(const io::SiteRelease& made);

  /// Call it before the inspection leaves.
  void record(const Inspection& inspection);

 private:
  const config::Cluster& cluster_;
  const config::Client& site_;
  std::string started_by_;
  std::function<void()> waits_;
  io::AuditLog audit_;
  std::optional<pipeline::Gatekeeper> gatekeeper_;
};

/// Reads a site's files and key, and looks at its output folder. If the findings are for somebody else than the site's
/// own people, `gate` must let them pass.
Inspection inspect_client(const config::Cluster& cluster, const config::Client& client, const std::string& kit_site_key,
                          CheckGate* gate = nullptr);

/// Finds out whether the server answers at its address, and admits this kit.
void inspect_connection(const config::Cluster& cluster, const io::Kit& kit, const std::string& name,
                        Findings& findings);

}  // namespace labelmesh::tools
