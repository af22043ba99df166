#pragma once

#include "config/cluster.hpp"
#include "io/data/labels.hpp"
#include "io/data/table.hpp"

/// A site's labels, from wherever they are kept. These throw an InputError if a label is past a limit or, for
/// regression, not a number.
namespace labelmesh::io {

SiteLabels labels_in_table(const Table& table, const config::Data& options, config::Task task);

/// Whether a label, as a value key, is one that people write for "none yet".
bool names_no_label(std::string_view key);

struct DoubtfulLabel : InputError {
  using InputError::InputError;
};

/// Where most rows without a label are left empty, a few that say NA may well be a class. Throws a DoubtfulLabel then,
/// unless the user has listed the markers.
void refuse_marker_beside_blanks(const Table& table, const SiteLabels& labels, const config::Data& options);

/// The labels for `rows` rows, from an array, a file with one on each line, or a table. A table's rows are matched by
/// id if both it and `data` have ids. `data` is null for an array.
SiteLabels labels_in_file(const InputFile& file, Index rows, const Table* data, const config::Data& options,
                          config::Task task);

}  // namespace labelmesh::io
