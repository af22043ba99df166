#pragma once

#include "math/decision/ensemble.hpp"
#include "math/decision/held_out_totals.hpp"
#include "pipeline/site/label_targets.hpp"
#include "pipeline/site/labelled_means.hpp"

namespace labelmesh::pipeline {

/// The labels by which a site judges the answers.
struct OwnLabels {
  struct Label {
    math::NodeLabel target;
    RowId group = 0;            ///< its place among the release's labelled groups, or past them if it is in none
    std::uint64_t subject = 0;  ///< 0 if it has no name
    bool fair = true;           ///< as in math::HeldOutRows
  };

  std::vector<Label> labels;
  Matrix inputs;         ///< a row for each; with no column if the site has only distances
  bool blurred = false;  ///< they are the groups' means
};

/// Fits the ensemble's learners to the site's own labels and the `others`, unless there are none of these, and scores
/// each own label without those of its subject and its near copies. `open` are the inputs of some unlabelled rows.
math::HeldOutRows cross_validate(const OwnLabels& own, std::span<const LabelledMeans> others, const Matrix& open,
                                 const messages::Brief& brief, const LabelTargets& targets, math::Ensemble& ensemble);

}  // namespace labelmesh::pipeline
