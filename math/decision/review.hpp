#pragma once

#include "math/decision/held_out.hpp"

namespace labelmesh::math {

/// How much a label on each node would help, from the confidence in each node.
///
/// One label settles much of its region, so one node of each region is worth all the errors that are expected there: a
/// well-connected node that is itself in doubt. Any other node is worth only its own.
std::vector<float> worth_of_labelling(const SparseMatrix& weights, const Regions& regions,
                                      const std::vector<float>& confidence);

/// The held-out labels that another class beats with confidence, the most doubtful first. The votes are first divided
/// by `class_weights`: a rare class that was labelled often is no less likely among labels than a common one.
std::vector<Suspect> find_suspects(const Given& given, const HeldOut& held, Matrix votes, const Vector& class_weights);

}  // namespace labelmesh::math
