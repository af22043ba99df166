#pragma once

#include "math/decision/held_out.hpp"

namespace labelmesh::math {

/// How much a label on each node would help, from the confidence in each node.
///
/// Each region offers its best-connected node: the most doubtful one is often a stray, whose label would mislead. The
/// offer is worth the expected errors within the label's reach, less those that better offers reach too, which spreads
/// the best over the graph. Any other node is worth only a part of its own expected error.
std::vector<float> worth_of_labelling(const SparseMatrix& weights, const Regions& regions,
                                      const std::vector<float>& confidence);

/// The held-out labels that another class beats with confidence, the most doubtful first. The votes are first divided
/// by `class_weights`: a rare class that was labelled often is no less likely among labels than a common one.
std::vector<Suspect> find_suspects(const Given& given, const HeldOut& held, Matrix votes, const Vector& class_weights);

}  // namespace labelmesh::math
