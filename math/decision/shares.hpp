#pragma once

#include "math/types.hpp"

/// A tilt t turns votes v into v·exp(t), scaled to sum to 1 in each row. The mean of the tilted votes over a sample of
/// unlabelled nodes is the share π of each class, so to choose a tilt is to choose the shares.
namespace labelmesh::math {

/// The tilt under which the classes have these shares of the sample.
Vector tilt_to_shares(const Matrix& sample, const Vector& shares);

/// The tilt when the shares are not known.
///
/// The first guess is that classes are equally large, unless the label `counts` differ by more than chance. The
/// held-out labels can overturn it: however many labels each class was given, a label of class c lands on a node with a
/// chance in proportion to the node's vote for c over π(c). The tilt that makes the labels likeliest is taken as far as
/// it beats the guess by more than chance. `plain` is the tilt that gives back the scores as they came.
Vector tilt_from_labels(const Matrix& sample, const Matrix& held_votes, std::span<const std::int32_t> held_classes,
                        const Vector& counts, const Vector& plain);

}  // namespace labelmesh::math
