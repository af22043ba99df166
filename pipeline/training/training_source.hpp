#pragma once

#include "config/cluster.hpp"
#include "io/model/propagated.hpp"
#include "pipeline/training/validator.hpp"

namespace labelmesh::pipeline {

/// All that a peer may compute on: its release, and what a run found for that release's groups.
/// Under privacy.gradients = "rows" or min_group = 1, the groups are its rows.
struct TrainingSource {
  std::shared_ptr<const io::Release> release;
  io::Propagated propagated;
  std::unique_ptr<const Validator> validator;  ///< keeps the rows to itself
};

/// Reads the site's files, and the labels that a run propagated if training is to use them. Throws an InputError.
/// `clear` sees the release first, and may wait or refuse.
TrainingSource load_training_source(const config::Cluster& cluster, const config::Client& site,
                                    const std::function<void(const io::SiteRelease&)>& clear = nullptr);

/// A peer's own way to call that.
using SourceLoader = std::function<TrainingSource()>;

}  // namespace labelmesh::pipeline
