#pragma once

#include "math/scaling.hpp"

namespace labelmesh::math {

/// A site's rows as points to be grouped: scaled, and on their own principal axes if they are wide. This depends on
/// nothing but the rows, so a site needs nobody else to make its release.
/// The scaling is judged on `rows`, as caps would make the rarely lit pixels of an image look like another unit.
Matrix points_in_own_frame(const Features& rows, const Features& capped, const ScalingOptions& options);

}  // namespace labelmesh::math
