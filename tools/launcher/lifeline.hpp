#pragma once

#include "config/cluster.hpp"

/// What ties a launched node to its launcher.
namespace labelmesh::tools {

/// Has this process killed when its standard input ends, even if it is stopped then. Call it before any thread starts.
void die_with_input();

/// Prints an empty line at regular times, so that the launcher can tell if this process stalls. If a `remote` one
/// stalls for longer than the job would wait, the kernel kills it, as its launcher may be out of reach.
void start_pulse(const config::Supervision& rules, bool remote);

}  // namespace labelmesh::tools
