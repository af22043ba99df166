#pragma once

#include "tools/tables/score.hpp"

/// What a trial's rows reach without the cluster, by the same graph, propagation and decision.
namespace labelmesh::tools {

/// Each site on its own. A site without labels reaches none of its rows. The labels go to alone/ in the trial's folder.
TrialScore score_alone(const config::Cluster& trial);

/// All rows in one place, with their exact distances. The labels go to pooled/ in the trial's folder.
TrialScore score_pooled(const config::Cluster& trial);

}  // namespace labelmesh::tools
