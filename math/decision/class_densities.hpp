#pragma once

#include "math/sparse.hpp"

namespace labelmesh::math {

/// Where a point has votes for several classes, weights each by how well the point fits that class as a whole.
///
/// A row's few nearest means are a noisy guide, as each blends rows that lie apart. So each class is also modelled as a
/// Gaussian over all the means that it leads at, as in Friedman's regularised discriminant analysis. A class is no
/// Gaussian, so the density counts only to the power ¼. Each row of `votes` keeps its sum.
void weigh_by_class_density(const Matrix& means, const SparseMatrix& mean_votes, const Matrix& points, Matrix& votes);

}  // namespace labelmesh::math
