#pragma once

#include "math/decision/blend.hpp"
#include "math/learners/learner.hpp"
#include "math/scaling.hpp"

namespace labelmesh::math {

/// For regression, the columns of the graph's scores. Each is a sum that the last one divides.
enum ValueColumn : std::uint8_t { value_column, variance_column, weight_column, value_columns };

/// The space that the sites have agreed on.
struct Frame {
  Scaling scaling;
  Matrix basis;         ///< from scaled rows to the graph's points
  Matrix to_principal;  ///< wide data only: from points to principal coordinates, which the learners then take

  /// The rows' places in the graph.
  Matrix points(const Features& features) const;

  /// What the learners take of the listed rows.
  Matrix inputs(const Features& features, std::span<const RowId> rows) const;

  /// The same, for rows whose points are known.
  Matrix inputs(const Features& features, std::span<const RowId> rows, const Matrix& points) const;
};

/// For each row, the probability of each class; or its value, and the deviation of that value's error.
struct Answers {
  Matrix outputs;
  Vector deviations;
  std::vector<std::uint8_t> reached;  ///< 0 for a row far from everything labelled, which has no answer
};

/// The graph and the supervised learners, with the weights that blend them.
struct Ensemble {
  std::vector<Learner> learners;
  Vector label_mean;   ///< the classes' shares among the learners' examples, or their mean value
  Vector graph_prior;  ///< the same among the graph's nodes
  float graph_slope = 1;
  Blend blend;  ///< its first weight is the graph's. If there are no learners, the graph takes theirs too.

  /// From the graph's votes, or from its ValueColumns. A row that nothing reaches gets NaN.
  Matrix graph_scores(const MatrixView& votes, float slope) const;

  /// From a supervised learner's predictions.
  Matrix learner_scores(const Learner& learner, Matrix predictions) const;

  /// Of the graph, and of each learner that is `wanted`.
  LearnerScores scores(const MatrixView& votes, const std::function<Matrix()>& inputs, const Vector& wanted) const;

  /// `votes` are the graph's, for each row. As a row's `trust` falls from 1 to 0, its scores cease to count.
  Answers answer(const Frame& frame, const Features* features, const Matrix& points, const Matrix& votes,
                 const Vector& trust) const;

  static void fields(auto& self, auto&& field) {
    field("label_mean", self.label_mean);
    field("graph_prior", self.graph_prior);
    field("graph_slope", self.graph_slope);
    field("blend", self.blend);
  }
};

}  // namespace labelmesh::math
