#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// The means of all sites with their scores, ready for a site's search.
messages::ScoredMeans score_means(const Outcome& outcome, std::uint64_t seed);

/// The same for the groups from `first` on only.
messages::ScoredMeans score_means(const Outcome& outcome, std::uint64_t seed, Index first, Index count);

}  // namespace labelmesh::pipeline
