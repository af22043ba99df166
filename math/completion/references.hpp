#pragma once

#include <optional>

#include "math/types.hpp"

/// Trilateration from reference items that are known only by their distances (landmark multidimensional scaling).
namespace labelmesh::math {

/// A row with the squared distances δ to the references lies at (δ − centre) axes.
struct ReferenceFrame {
  Vector centre;
  Matrix axes;  ///< a row for each reference
};

/// `squares` are the references' mutual squared distances, not all 0. The frame has up to `rank` axes: those that
/// stand out from what no Euclidean space can hold.
ReferenceFrame reference_frame(const Matrix& squares, std::optional<Index> rank);

/// The places of rows with these squared distances to the references.
Matrix trilaterate(const Matrix& squares, const ReferenceFrame& frame);

}  // namespace labelmesh::math
