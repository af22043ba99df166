#pragma once

#include "io/data/site_data.hpp"
#include "io/release/group_release.hpp"

namespace labelmesh::io {

/// A release, and the way from it back to the rows, which stays at the site.
struct SiteRelease {
  std::shared_ptr<const Release> release;
  std::vector<RowId> group_of_row;    ///< its place in the release, or no_group; empty for a release of rows
  std::vector<RowId> numbers;         ///< of the groups, from 1, which stay the same from one release to the next
  Index waiting = 0;                  ///< new subjects that are too few for a group
  std::vector<RowId> subject_of_row;  ///< as count_labels takes them
  std::vector<RowId> group_of_subject;
  std::vector<std::uint64_t>
      row_keys;  ///< a hash of each row's id, or else of its content; empty for a release of rows
};

/// What a site's steward has decided.
enum class Consent {
  usual,
  rehearsal,  ///< as usual, but nothing is stored, so no mean may be sent
  accept,     ///< the files have truly changed that much
  regroup,    ///< forget the stored groups
};

/// The site's release under its min_group. Its stored groups are brought up to date first, and are on the disk before
/// this returns. Throws an InputError if they cannot be used, or if much has changed and the steward must decide.
SiteRelease make_release(const SiteData& data, const config::Client& client, const config::Cluster& cluster,
                         Consent consent = Consent::usual);

/// Gives a release the labels that its data have now. The rows must be as they were.
void relabel(SiteRelease& made, const SiteData& data, const config::Data& options);

/// As approvals and the audit log name a release.
std::string hash_of(const Release& release);

/// For the site's own log, such as "releases 20 groups of 5 to 8 subjects".
std::string describe(const SiteRelease& made);

/// Each row as a group of its own, unrounded. A category is named if `least` subjects have it. Refers to the data.
std::shared_ptr<const Release> release_of_rows(const SiteData& data, const config::Data& options, Index least = 1,
                                               bool shows_figures = true);

}  // namespace labelmesh::io
