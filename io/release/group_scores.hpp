#pragma once

#include "io/data/label_file.hpp"
#include "io/model/propagated.hpp"
#include "io/release/release.hpp"

/// What the last run found for a site's groups, which training learns from. It lies beside labels.csv.
namespace labelmesh::io {

inline constexpr std::string_view group_scores_name = ".group-scores";

void save_group_scores(const std::filesystem::path& folder, const Release& release, const SiteResult& groups);

/// The groups that have a member without a label. Throws an InputError unless the scores are those of this release.
Propagated read_group_scores(const std::filesystem::path& folder, const Release& release);

}  // namespace labelmesh::io
