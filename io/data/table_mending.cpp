#include <numbers>

#include <fmt/ranges.h>

#include "io/data/column_survey.hpp"
#include "io/data/strays.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "io/data/times.hpp"

// What a Table does to its cells once they are read: the site's mappings, missing codes and times.
namespace labelmesh::io {
namespace {

class TableCells final : public math::Features {
 public:
  explicit TableCells(const Table& table) : table_(table) {}
  Index rows() const override { return table_.rows(); }
  Index columns() const override { return table_.columns(); }
  void read(Index first, MatrixSpan out) const override { out = table_.numbers().middleRows(first, out.rows()); }

 private:
  const Table& table_;
};

}  // namespace

void Table::rename_columns() {
  std::vector<std::string> folded_names(layout_.names.size());
  std::ranges::transform(layout_.names, folded_names.begin(), folded);
  for (const auto& [from, to] : options_->mapping.rename) {
    const auto found = std::ranges::find(folded_names, folded(from));
    if (found == folded_names.end() && std::ranges::count(folded_names, folded(to)) == 0)
      throw InputError("{} has no column {}; check rename in its [[client]] table", file_name(), quote(from));
    if (found != folded_names.end()) layout_.names[found - folded_names.begin()] = to;
  }
}

Index Table::mapped_column(const std::string& name, const char* key) const {
  const auto column = find(name);
  if (!column || columns_[*column].keeps_cells)
    throw InputError("{} has no feature column {}; check {} in the cluster file, which takes the name after any rename",
                     file_name(), quote(name), key);
  return *column;
}

void Table::set_number(Index row, Index column, double number) {
  numbers_[row * columns() + column] = float(number - columns_[column].origin);
  if (row < head().rows()) head_[row * columns() + column] = number;
}

bool Table::settle_origins() {
  bool any = false;
  for (Index j = 0; j < columns(); ++j) {
    if (columns_[j].keeps_cells || lists(options_->category_columns, name(j))) continue;
    const auto cells = head().col(j);
    columns_[j].origin = choose_origin({cells.begin(), cells.end()});
    any |= columns_[j].origin != 0;
  }
  return any;
}

void Table::recode(const config::Recoding& recoding) {
  const Index j = mapped_column(recoding.column, "values");
  std::map<std::string, std::string_view> by_key;
  for (const auto& [from, to] : recoding.values) by_key[value_key(from)] = to;
  const ColumnValues found = column_values(*this, j, rows());
  std::vector<Word> words;
  auto word = columns_[j].words.begin();
  for (RowId row = 0; row < rows(); ++row) {
    const bool is_word = word != columns_[j].words.end() && word->row == row;
    const auto mapped = found.of_row[row] < 0 ? by_key.end() : by_key.find(found.keys[found.of_row[row]]);
    if (mapped != by_key.end()) {
      const auto number = plain_number(mapped->second);
      set_number(row, j, number.value_or(NAN));
      if (!number && !mapped->second.empty()) words.push_back({row, {mapped->second}});
    } else if (is_word) {
      words.push_back(*word);
    }
    word += is_word;
  }
  columns_[j].words = std::move(words);
}

void Table::mend_strays() {
  for (const Strays& strays : find_strays(TableCells(*this), *options_)) {
    const Index j = strays.column;
    if (columns_[j].keeps_cells || name(j).empty() || names_an_id(name(j)) ||
        lists(options_->category_columns, name(j)) || lists(options_->ignore_columns, name(j)))
      continue;
    for (Index row = 0; row < rows(); ++row)
      if (const float cell = numbers()(row, j); !std::isnan(cell) && !(strays.mended(cell) == cell))
        set_number(row, j, strays.mended(cell) + columns_[j].origin);
    std::ranges::move(describe(strays, name(j)), std::back_inserter(notes_));
  }
}

void Table::convert(const config::Unit& unit) {
  const Index j = mapped_column(unit.column, "units");
  require_numbers(j);
  const double former = std::exchange(columns_[j].origin, unit.factor * columns_[j].origin);
  for (Index row = 0; row < rows(); ++row) set_number(row, j, unit.factor * (numbers()(row, j) + former) + unit.offset);
}

void Table::add_column(std::string name, std::vector<double> values) {
  const auto widen = [width = columns()](auto& cells) {
    const auto narrow = std::exchange(cells, {});
    for (auto row = narrow.begin(); row != narrow.end(); row += width) {
      cells.insert(cells.end(), row, row + width);
      cells.push_back(0);
    }
  };
  widen(numbers_);
  widen(head_);
  by_name_.emplace(folded(name), columns());
  layout_.names.push_back(std::move(name));
  columns_.push_back({.is_derived = true, .origin = choose_origin(values)});
  for (Index row = 0; row < rows(); ++row) set_number(row, columns() - 1, values[row]);
}

void Table::derive_times(const config::TimeColumn& wanted) {
  const auto column = find(wanted.column);
  // It may be another site's column.
  if (!column) return;
  columns_[*column].gave_times = true;
  const std::vector<double> seconds = times_in(*this, *column);
  const auto add = [&](std::string_view kind, auto&& of_days) {
    std::vector<double> values(seconds.size());
    std::ranges::transform(seconds, values.begin(), [&](double time) { return of_days(time / 86'400); });
    add_column(fmt::format("{} ({})", wanted.column, kind), std::move(values));
  };
  if (wanted.use == config::TimeUse::elapsed) return add("days", std::identity());
  const double period = wanted.use == config::TimeUse::day ? 1 : wanted.use == config::TimeUse::week ? 7 : 365.2425;
  const std::string cycle = name_of(wanted.use, config::time_use_names);
  add("sine of " + cycle, [&](double days) { return std::sin(2 * std::numbers::pi * days / period); });
  add("cosine of " + cycle, [&](double days) { return std::cos(2 * std::numbers::pi * days / period); });
}

void Table::mend() {
  for (const config::Recoding& recoding : options_->mapping.values) recode(recoding);
  if (!options_->as_typed) mend_strays();
  for (const config::Unit& unit : options_->mapping.units) convert(unit);
  for (const config::TimeColumn& wanted : options_->time_columns) derive_times(wanted);
}

}  // namespace labelmesh::io
