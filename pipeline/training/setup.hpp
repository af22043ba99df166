#pragma once

#include "config/cluster.hpp"
#include "math/training/topology.hpp"

/// What follows for training from the cluster file alone.
namespace labelmesh::pipeline {

/// Throws an InputError if this cluster cannot train as its file asks.
void check_training(const config::Cluster& cluster);

/// Throws an InputError that names the parts, if it is not connected.
math::Topology training_topology(const config::Cluster& cluster);

/// The value of train.topology, with what "auto" stands for in its place.
std::string topology_name(const config::Cluster& cluster);

/// The number of the site with this name; -1 if there is none.
int peer_number(const config::Cluster& cluster, std::string_view name);

/// Where a site listens, if train.addresses says so.
std::optional<config::Address> stated_address(const config::Cluster& cluster, std::string_view name);

/// The settings that must be the same in every peer's cluster file.
std::vector<config::Setting> training_settings(const config::Cluster& cluster);

/// A checksum of the settings by which a site turns its files into numbers. They may differ between sites.
std::uint64_t reading_checksum(const config::Cluster& cluster);

/// The phase in which the folds of cross-validation are trained.
inline constexpr auto validation_stage = "validation";

/// As events call a phase of training.
std::string phase_name(const config::Cluster& cluster, int phase);

}  // namespace labelmesh::pipeline
