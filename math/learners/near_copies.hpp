#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// Pairs of `labelled` rows that are near copies, so that one would give the other's label away when it is held out.
///
/// A held-out label should be about as far from the other labels as the `open` rows are, which it stands for. So two
/// rows are near copies if they are much closer than that, and also much closer than the open rows around them. Rows of
/// a tight cluster, or of a table in which most rows repeat, are not.
std::vector<std::pair<RowId, RowId>> near_copies(const Matrix& labelled, const Matrix& open);

}  // namespace labelmesh::math
