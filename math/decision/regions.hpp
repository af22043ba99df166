#pragma once

#include "math/given.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

inline float degree_of(const SparseMatrix& weights, RowId node) {
  float degree = 0;
  for (const Entry& edge : weights.row(node)) degree += edge.value;
  return degree;
}

/// The unlabelled nodes gathered into regions: a model of the graph so small that its harmonic system can be inverted.
class Regions {
 public:
  static constexpr RowId none = ~RowId{0};

  /// `survival` is the chance that a walk goes on at each step: spreading's α, or 1.
  Regions(const SparseMatrix& weights, const Given& given, float survival = 1);

  float survival() const { return survival_; }

  Index count() const { return std::ssize(sizes_); }

  /// The region of a node; `none` for a labelled one.
  RowId of(RowId node) const { return of_node_[node]; }

  /// For each label, the weight of its edges into each region.
  const SparseMatrix& contacts() const { return contacts_; }

  /// The chance that the first label met by a walk from `region` is the one with these contacts.
  float influence(std::span<const Entry> contacts, RowId region) const;

  /// The mean of that chance over all unlabelled nodes.
  float mean_influence(std::span<const Entry> contacts) const;

  /// The inverse of the system over the regions that have neighbours, which come first.
  const Matrix& inverse() const { return inverse_; }

  /// The harmonic function, a row for each region, that takes these values at the labels.
  Matrix spread(const Matrix& values) const;

 private:
  SparseMatrix gather(const SparseMatrix& weights, const Given& given);
  void invert(const SparseMatrix& links);
  Matrix solve(Matrix sources) const;

  float survival_;
  std::vector<RowId> of_node_;
  std::vector<float> sizes_;
  SparseMatrix contacts_;
  Matrix inverse_;
  Vector grounding_;  ///< the weight of each region's edges to labels, and of the walks that end in it
  Vector reach_;      ///< the inverse times each region's share of the nodes
};

}  // namespace labelmesh::math
