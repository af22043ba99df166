#pragma once

#include "pipeline/context.hpp"

namespace labelmesh::pipeline {

/// Each point's `count` neighbours. Clients that may see coordinates share the search, tile by tile. The server takes
/// tiles too, but leaves its cores to searchers on its own machine for as long as they keep up. The cells were made
/// from the `rows` of `points`.
math::Candidates find_neighbours(JobContext& job, const math::Cells& cells, const Matrix& points,
                                 std::span<const RowId> rows, Index count);

}  // namespace labelmesh::pipeline
