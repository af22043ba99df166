#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// Whether supervised learners are allowed, have enough labels, and could add to the graph.
bool learners_could_help(const config::Cluster& cluster, const Outcome& outcome);

}  // namespace labelmesh::pipeline
