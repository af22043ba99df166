#pragma once

#include "config/cluster.hpp"
#include "messages/requests.hpp"

namespace labelmesh::pipeline {

/// Turns labels into targets: a class among the job's, or a value in the unit of the scores.
class LabelTargets {
 public:
  /// A class that only this site's unreleased rows have comes after the job's.
  LabelTargets(const messages::Brief& brief, const io::SiteLabels& own, config::Task task);

  bool is_regression() const { return regression_; }
  Index outputs() const { return regression_ ? 1 : std::ssize(names); }

  math::NodeLabel of_class(RowId node, const std::string& text) const;
  math::NodeLabel of_value(RowId node, double value) const { return {node, 0, float((value - offset_) / unit_)}; }

  /// Each of the labels, at its row.
  std::vector<math::NodeLabel> of(const io::SiteLabels& labels) const;

  std::vector<std::string> names;

 private:
  bool regression_;
  double offset_;
  double unit_;
  std::map<std::string, std::int32_t> by_key_;
};

}  // namespace labelmesh::pipeline
