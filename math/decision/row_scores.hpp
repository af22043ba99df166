#pragma once

#include "math/decision/decision.hpp"
#include "math/graph/point_index.hpp"

namespace labelmesh::math {

/// The points of the cells, in their order and as they were rounded.
Matrix all_points(const Cells& cells);

/// The neighbour graph of a site's own rows, over which the scores of groups are carried to the rows.
class RowGraph {
 public:
  /// With no neighbours, each row is scored as if it stood alone.
  RowGraph(const Matrix& points, Index neighbours);

  /// Equal rows are one node.
  const std::vector<RowId>& node_of_row() const { return index_.node_of_row; }

  /// All that follows from the means' places, and so holds whatever their scores are.
  struct NearMeans {
    Matrix points;
    Candidates of_nodes;
  };
  NearMeans near(const Cells& means) const;

  /// A row of scores for each node. It starts as the weighted mean of the `mean_scores` of its nearest `means`,
  /// among which the site's own labels count too, and then moves towards its neighbours' in a few steps, in which the
  /// site's own labels hold their nodes fast. The scores have as many columns as the given values; they are all 0 for a
  /// node that nothing reaches.
  Matrix scores(const NearMeans& means, const SparseMatrix& mean_scores, const Given& given) const;

  struct Votes {
    Matrix of_nodes;
    float slope;  ///< of their calibration
  };

  /// Votes that are carried in that way and weighted by the classes' densities. `calibration` is that of the means'.
  Votes votes(const NearMeans& means, const SparseMatrix& mean_votes, const Given& given,
              Calibration calibration) const;

 private:
  /// Its columns are the means, and then the given nodes.
  SparseMatrix walk_to_means(const NearMeans& means, const Given& given) const;
  Matrix smoothed(const Matrix& start, const Given& given) const;

  PointIndex index_;
  SparseMatrix walk_;  ///< each row sums to 1
};

}  // namespace labelmesh::math
