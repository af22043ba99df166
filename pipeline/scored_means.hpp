#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// The means of all sites with their scores, ready for a site's search.
messages::ScoredMeans score_means(const Outcome& outcome, std::uint64_t seed);

/// The same for the groups from `first` on only.
messages::ScoredMeans score_means(const Outcome& outcome, std::uint64_t seed, Index first, Index count);

/// Only the scores, for a site whose groups are its rows.
messages::ScoredMeans score_rows(const Outcome& outcome, Index first, Index count);

/// For the site whose groups begin at `first`, and have these labels.
messages::HeldOutGroups hold_out_groups(const Outcome& outcome, Index first, const io::SiteLabels& labels);

}  // namespace labelmesh::pipeline
