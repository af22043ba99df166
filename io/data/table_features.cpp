#include "io/data/table_features.hpp"

#include <algorithm>

#include "io/data/column_survey.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {

TableFeatures::TableFeatures(const Table& table, const Schema& schema, const std::string& site) : table_(table) {
  for (const auto& wanted : schema.columns) {
    const auto column = table.find(wanted.name);
    if (wanted.is_lacking_at(site) || (!column && !wanted.lacking.empty())) {
      lacking_.push_back({0, features_, wanted.width()});
      features_ += wanted.width();
      continue;
    }
    if (!column || column == table.label_column() || column == table.id_column())
      throw InputError("{} has no feature column {}; add it", table.file_name(), quote(wanted.name));
    if (wanted.categories.empty()) {
      table.require_numbers(*column);
      const bool follows = !runs_.empty() && runs_.back().column + runs_.back().count == *column &&
                           runs_.back().feature + runs_.back().count == features_;
      if (!follows) runs_.push_back({*column, features_, 0});
      ++runs_.back().count;
      ++features_;
      continue;
    }
    auto values = column_values(table, *column, table.rows());
    std::vector<std::int32_t> category_of;
    for (const auto& key : values.keys) {
      const auto found = std::ranges::find(wanted.categories, key);
      category_of.push_back(found == wanted.categories.end() ? -1 : found - wanted.categories.begin());
    }
    for (auto& value : values.of_row)
      if (value >= 0) value = category_of[value];
    indicators_.push_back({features_, std::ssize(wanted.categories), std::move(values.of_row)});
    features_ += std::ssize(wanted.categories);
  }
}

void TableFeatures::read(Index first, MatrixSpan out) const {
  for (const auto& run : runs_)
    out.middleCols(run.feature, run.count) = table_.numbers().block(first, run.column, out.rows(), run.count);
  for (const auto& run : lacking_) out.middleCols(run.feature, run.count).setConstant(NAN);
  for (const auto& column : indicators_) {
    out.middleCols(column.feature, column.count).setZero();
    for (Index i = 0; i < out.rows(); ++i)
      if (const auto category = column.of_row[first + i]; category >= 0) out(i, column.feature + category) = 1;
  }
}

}  // namespace labelmesh::io
