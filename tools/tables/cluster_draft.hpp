#pragma once

#include "config/cluster.hpp"

namespace labelmesh::tools {

/// A cluster file that is yet to be written.
struct ClusterDraft {
  struct Site {
    std::string name;
    std::filesystem::path data;
    std::filesystem::path labels;
    std::string extra_lines;
  };

  config::Task task = config::Task::classification;
  config::Data data;
  std::vector<Site> sites;
  std::vector<std::string> notes;  ///< each becomes a comment at the top
  std::string extra_tables;

  /// Adds a site, with a name as near to `wish` as a client's may be.
  Site& add_site(std::string_view wish);

  /// TOML, with a comment on each key.
  std::string text() const;
};

}  // namespace labelmesh::tools
