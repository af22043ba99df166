#pragma once

#include <span>

#include "tools/tables/cluster_draft.hpp"

namespace labelmesh::tools {

/// What the user has settled already.
struct Stated {
  config::Data data;
  bool label_column = false;  ///< whether data.label_column is the user's word
  std::optional<config::Task> task;
  bool few_labels = true;   ///< false for a set that is labelled throughout
  std::string not_subject;  ///< a column that is not to be taken for the subject's
};

struct Proposal {
  ClusterDraft draft;    ///< its notes say what was taken for what
  std::string obstacle;  ///< why a run would stop until the files or the draft are changed; empty if it would not
};

/// Reads the sites' files and drafts their cluster file. Throws an InputError if a file cannot be read.
Proposal propose_cluster(std::span<const std::filesystem::path> files, const Stated& stated);

/// Works out the label column, the id column and the task, for sites whose files are in the draft.
void settle_columns(ClusterDraft& draft, const Stated& stated);

}  // namespace labelmesh::tools
