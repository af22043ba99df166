#pragma once

#include "io/release/release.hpp"
#include "io/release/stored_groups.hpp"

namespace labelmesh::io {

/// A release of means. It is a copy of what may be released, and refers to nothing.
class GroupRelease final : public Release {
 public:
  /// The listed groups and columns of the store. The survey must name the same columns.
  GroupRelease(const StoredGroups& store, std::span<const RowId> groups, std::span<const Index> columns, Survey survey,
               SiteLabels group_labels);

  void set_labels(SiteLabels group_labels);

  Survey survey() const override { return survey_; }
  std::unique_ptr<math::Features> features(const Schema& schema) const override;
  VectorD deviations(const Schema& schema) const override;

  /// The means in the release's own columns.
  const math::Features& means() const { return means_; }
  const std::vector<GroupColumn>& columns() const { return columns_; }
  const VectorD& deviations() const { return deviations_; }

  std::vector<double> origins;  ///< taken off each of those columns; empty for 0

 private:
  struct Means final : math::Features {
    Index rows() const override { return codes.rows(); }
    Index columns() const override { return codes.cols(); }
    void read(Index first, MatrixSpan out) const override;

    MeanCodes codes;
    std::vector<RowId> batch;  ///< of each group
    std::vector<VectorD> origins;
    std::vector<VectorD> steps;
  };

  void describe_columns(Profile& profile) const override;

  /// For each agreed feature, its column here; or -1, or `lacking` if its whole column counts as missing here.
  static constexpr Index lacking = -2;
  std::vector<Index> places(const Schema& schema) const;
  std::uint64_t digest() const;

  Survey survey_;
  std::vector<GroupColumn> columns_;
  Means means_;
  VectorD deviations_;
};

}  // namespace labelmesh::io
