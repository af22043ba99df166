#pragma once

#include <map>
#include <string>

#include "math/types.hpp"

namespace labelmesh::io {

/// A site's given labels. The server may know them.
struct SiteLabels {
  std::vector<RowId> rows;               ///< the rows that have one, in rising order
  std::vector<std::uint32_t> spellings;  ///< for each of them, its place in `texts`
  std::vector<std::string> texts;        ///< the different labels, as typed
  std::vector<double> values;            ///< regression: the number that each text stands for
  std::int64_t site_rows = 0;            ///< with and without a label

  /// A row's label as typed, if it has one.
  const std::string* of_row(RowId row) const;
};

/// How many rows have each spelling.
using SpellingCounts = std::map<std::string, std::int64_t>;

SpellingCounts count_spellings(std::span<const SiteLabels> sites);

/// The classes of all sites.
struct Classes {
  std::vector<std::string> names;                  ///< each in its most common spelling, in natural order
  std::vector<std::vector<std::int32_t>> of_text;  ///< for each site, the class of each of its texts
  std::vector<std::string> notes;                  ///< which spellings were taken as one class
};

/// Throws an InputError if there is no label, or if there are too many classes.
Classes agree_on_classes(std::span<const SiteLabels> sites);

/// For a job that labels rows: throws an InputError, which says how to name the marker, if no row lacks a label.
void require_unlabelled_rows(std::span<const SiteLabels> sites);

/// That error, for sites that are known to have no row without a label, unless they have released none.
void refuse_full_labelling(std::span<const SiteLabels> sites);

}  // namespace labelmesh::io
