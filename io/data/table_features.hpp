#pragma once

#include "io/data/schema.hpp"
#include "io/data/table.hpp"
#include "math/features.hpp"

namespace labelmesh::io {

/// A table's rows in the agreed columns. A category gives 1 in its own feature; a missing or rare one gives 0 in all.
class TableFeatures final : public math::Features {
 public:
  /// Refers to `table`. Throws an InputError if it lacks a column, or has text where the schema has numbers.
  /// Cells are taken from the table's own origins.
  TableFeatures(const Table& table, const Schema& schema, const std::string& site);

  Index rows() const override { return table_.rows(); }
  Index columns() const override { return features_; }
  void read(Index first, MatrixSpan out) const override;

 private:
  /// Neighbouring columns of numbers, which are copied together.
  struct Run {
    Index column, feature, count;
  };
  struct Indicators {
    Index feature, count;
    std::vector<std::int32_t> of_row;  ///< the category, or -1
  };

  const Table& table_;
  Index features_ = 0;
  std::vector<Run> runs_;
  std::vector<Indicators> indicators_;
  std::vector<Run> lacking_;
};

}  // namespace labelmesh::io
