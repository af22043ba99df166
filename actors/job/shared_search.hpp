#pragma once

#include "actors/job/context.hpp"

namespace labelmesh::actors {

/// Each point's neighbours. Clients that may see coordinates do the search, tile by tile; the server does it if there
/// are none, or none that keeps up.
math::Candidates find_neighbours(JobContext& job, const math::Cells& cells);

}  // namespace labelmesh::actors
