#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// The sites' labels, on the nodes of the graph.
struct GivenLabels {
  math::Given given;
  double offset = 0;  ///< regression: a value is offset + unit × its entry in `given`
  double unit = 1;
};

/// Throws an InputError if the labels allow no job: there are none, too many classes, or no row without one.
io::Classes check_labels(const config::Cluster& cluster, const Outcome& outcome);

/// For regression: the sites whose targets come in bins that are wider than all targets' deviation, and so would only
/// mislead. Throws an InputError if no other site has a target.
std::vector<std::uint8_t> find_coarse_sites(const Outcome& outcome);

GivenLabels place_labels(const config::Cluster& cluster, const Outcome& outcome);

/// The stated class shares in the classes' order, summing to 1; or none. Throws an InputError if a name is unknown.
std::vector<double> class_shares(const config::Cluster& cluster, const io::Classes& classes);

}  // namespace labelmesh::pipeline
