#pragma once

#include "tools/tables/trial.hpp"

namespace labelmesh::tools {

/// What a trial's sites reach each on its own, by the same mathematics. The labels go to alone/ in its folder.
TrialScore score_alone(const config::Cluster& trial);

}  // namespace labelmesh::tools
