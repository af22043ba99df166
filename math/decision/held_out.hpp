#pragma once

#include "math/decision/decision.hpp"
#include "math/decision/regions.hpp"

namespace labelmesh::math {

/// The scores that labelled nodes would have got, each without its own label. A label that no other can speak for is
/// missing: the only one of its class, or of its component.
struct HeldOut {
  std::vector<RowId> labels;          ///< rows of Given
  std::vector<std::int32_t> classes;  ///< as given; 0 for regression
  Matrix scores;                      ///< a row for each
};

/// The weighted mean of the scores around each labelled node.
Matrix scores_around_labels(const Evidence& evidence);

/// Leaves each label out in turn, without solving again.
///
/// The harmonic scores around a label y are ρy + (1 − ρ)f, where f is what the node would score without it and ρ the
/// chance that a walk from the node returns before it meets another label. A Walk gives the early returns, and the
/// Regions the late ones.
///
/// Without one of its labels a class scores less everywhere, which a rule that evens out the classes would undo. The
/// share `evening` of that loss is given back.
HeldOut hold_out(const Evidence& evidence, const Regions& regions, const Matrix& around, float evening);

}  // namespace labelmesh::math
