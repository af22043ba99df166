#pragma once

#include "io/data/labels.hpp"

namespace labelmesh::io {

/// A site's labels as counts in its groups. A subject counts once: with its commonest class, or with the bin of its
/// mean value. Nothing in the result's order or spellings tells of a row.
///
/// `subject_of_row` numbers the subjects, and is ~0 for a row of none. `group_of_subject` is ~0 for one in no group.
SiteLabels count_labels(const SiteLabels& given, std::span<const RowId> subject_of_row,
                        std::span<const RowId> group_of_subject, Index groups);

/// With only one or two targets of regression, a site cannot know how closely they may be told, and sizes their bins by
/// their magnitude. This is that width, for such counted labels, and 0 for any others.
double blind_bin_width(const SiteLabels& counted);

}  // namespace labelmesh::io
