#pragma once

#include "actors/job/context.hpp"

namespace labelmesh::actors {

/// Each point's neighbours. Clients that may see coordinates share the search, tile by tile. The server takes tiles
/// too, but leaves its cores to searchers on its own machine for as long as they keep up.
math::Candidates find_neighbours(JobContext& job, const math::Cells& cells);

}  // namespace labelmesh::actors
