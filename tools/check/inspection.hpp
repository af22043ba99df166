#pragma once

#include "io/data/labels.hpp"
#include "io/data/schema.hpp"
#include "io/events.hpp"
#include "io/release/profile.hpp"
#include "io/trust/kit.hpp"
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

/// Reads a site's files and key, and looks at its output folder.
Inspection inspect_client(const config::Cluster& cluster, const config::Client& client,
                          const std::string& kit_site_key);

/// Finds out whether the server answers at its address, and admits this kit.
void inspect_connection(const config::Cluster& cluster, const io::Kit& kit, const std::string& name,
                        Findings& findings);

}  // namespace labelmesh::tools
