#pragma once

#include <functional>

#include "config/cluster.hpp"
#include "io/data/labels.hpp"

namespace labelmesh::io {

/// A column of labels, from a table or an array.
struct LabelCells {
  Index rows;
  std::function<std::string(Index row)> text;
  std::function<std::string(Index row)> place;  ///< for errors
  /// Regression: the number in a row, where the file settles how to read it.
  std::function<std::optional<double>(Index row)> number;
};

/// Throws an InputError if a label is past a limit or, for regression, not a number.
SiteLabels collect_labels(const LabelCells& cells, const config::Data& options, config::Task task);

}  // namespace labelmesh::io
