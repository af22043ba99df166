#pragma once

#include "tools/launcher/launcher.hpp"

namespace labelmesh::tools {

/// Prints what a run did, and where its results are.
void print_closing(const config::Cluster& cluster, const io::Json& summary);

/// The same for training.
void print_training(const config::Cluster& cluster, const io::Json& summary);

}  // namespace labelmesh::tools
