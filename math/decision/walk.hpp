#pragma once

#include "math/decision/regions.hpp"

namespace labelmesh::math {

/// Where a random walk that leaves a labelled node has got to, if it stops at the first label that it meets. All paths
/// are followed at once, by pushing probability from the nodes that hold most of it on to their neighbours.
class Walk {
 public:
  Walk(const SparseMatrix& weights, const Regions& regions);

  /// Starts afresh at `start`, and pushes at most `pushes` nodes.
  void leave(RowId start, Index pushes);

  /// The chance that the walk has come back to its start.
  float returned() const { return returned_; }

  /// The unlabelled nodes where the walk may still be under way, each with its chance.
  std::span<const Entry> under_way() const { return under_way_; }

 private:
  void push(RowId node, float chance);

  const SparseMatrix& weights_;
  const Regions& regions_;
  RowId start_ = 0;
  float returned_ = 0;
  std::vector<Entry> under_way_;
  std::vector<RowId> place_;  ///< of each node in `under_way_`, counted from 1; 0 if it is not there
};

}  // namespace labelmesh::math
