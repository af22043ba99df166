#pragma once

#include <functional>

#include "io/model/model.hpp"
#include "io/release/site_release.hpp"
#include "math/training/validation.hpp"

namespace labelmesh::pipeline {

/// Scores models on a site's own rows. It has the rows, and answers only with totals over at least min_group subjects.
class Validator {
 public:
  /// The number of a label's class, or NaN.
  using ClassOf = std::function<double(const std::string&)>;

  Validator(const config::Cluster& cluster, const config::Client& site, std::shared_ptr<const io::SiteData> data,
            const io::SiteRelease& made);

  /// The fold of each group of the release. For a release of means it follows from their number alone. In a release
  /// of rows, those of one subject share a fold.
  const std::vector<std::uint8_t>& fold_of_group() const { return fold_of_group_; }

  /// Scores model i on the given labels of fold i, or on a random `fraction` of them. The `whole` model may be surer
  /// than those without being better. So the confidences are its own, if there are rows without a label to try it on.
  MatrixD score_held_out(std::span<const io::Model> models, const io::Model& whole, const ClassOf& class_of,
                         double fraction) const;

  /// Scores a model against the labels that the last run propagated, each as certain as its confidence says.
  MatrixD score_on_propagated(const io::Model& model, const ClassOf& class_of, double fraction) const;

 private:
  struct Case {
    RowId row;
    math::Truth truth;
    std::size_t model;
  };

  std::vector<Case> unlabelled_cases() const;
  math::ValidationTotals score(std::span<const io::Model> models, std::vector<Case> cases, double fraction) const;

  const config::Cluster& cluster_;
  const config::Client& site_;
  std::shared_ptr<const io::SiteData> data_;
  std::vector<RowId> group_of_row_;
  std::vector<std::uint64_t> subject_of_row_;
  std::vector<std::uint8_t> fold_of_group_;
};

}  // namespace labelmesh::pipeline
