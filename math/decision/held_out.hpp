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
/// Between the labels every method's scores are harmonic. So the scores around a label are ρy + (1 − ρ)f, where y is
/// the node's own, f is what it would score without its label, and ρ is the chance that a walk from it returns before
/// it meets another label. A Walk gives the early returns, and the Regions the late ones.
///
/// Without one of its labels a class scores less everywhere, which would count against it unfairly. That mean loss is
/// given back: for harmonic scores only the share `evening` of it, which is what the rule would undo.
HeldOut hold_out(const Evidence& evidence, const Regions& regions, const Matrix& around, float evening);

}  // namespace labelmesh::math
