#pragma once

#include <functional>

#include "io/release/release.hpp"

namespace labelmesh::pipeline {

/// The part of a release that other sites learn from: for each label, the mean of its group.
struct LabelledMeans {
  std::string site;
  bool of_rows = false;
  Matrix rows;
  std::vector<std::string> classes;  ///< as value keys
  std::vector<double> values;        ///< regression
};

/// About the `share` of the release's labels, and at least one of each class. `read` gives the listed groups' rows.
LabelledMeans labelled_means(const std::string& site, const io::Release& release, double share,
                             const std::function<Matrix(std::span<const RowId>)>& read);

/// A weight for each scaled column, from all sites' labelled means as they were released.
Vector weigh_columns(std::span<const LabelledMeans> sites, const math::Scaling& scaling);

}  // namespace labelmesh::pipeline
