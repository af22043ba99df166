#pragma once

#include "io/data/schema.hpp"

namespace labelmesh::io {

/// For rows that are not yet scaled: the fraction of a model's `reliance` on each feature for which the row has cells.
Vector known_fractions(const MatrixView& rows, const Vector& reliance, const Schema& schema,
                       const math::Scaling& scaling);

}  // namespace labelmesh::io
