#pragma once

#include "math/decision/held_out_totals.hpp"

namespace labelmesh::math {

/// One of Newton's steps towards the weights, none of them negative, under which the held-out labels are likeliest. A
/// normal prior holds them near the `usual` ones, as far as the labels are few. For regression the step is exact, and
/// the deviation follows.
void refit_weights(const HeldOutTotals& totals, const Vector& usual, Blend& blend);

/// The shares of the classes among the fair labels, where `label_shares` are those among all labels.
VectorD fair_shares(const HeldOutTotals& totals, const VectorD& label_shares);

/// The shares of the classes among the rows without a label.
///
/// Each class's mean probability over those rows must be what the held-out labels show, once they are weighted by the
/// true shares (black-box shift estimation). Either the labels were drawn at random, and their own shares hold; or the
/// classes were sought out, and only that equation tells. The two answers are averaged by their evidence.
/// `present` are the shares that the blend assumed.
VectorD estimate_shares(const HeldOutTotals& totals, const VectorD& label_shares, const VectorD& present);

}  // namespace labelmesh::math
