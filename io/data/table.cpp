#include "io/data/table.hpp"

#include <algorithm>

#include "io/data/limits.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

const std::string& own_label_name(const config::Data& options) {
  for (const auto& [from, to] : options.mapping.rename)
    if (folded(to) == folded(options.label_column)) return from;
  return options.label_column;
}

}  // namespace

Table::Table(const InputFile& file, const config::Data& options)
    : options_(std::make_shared<config::Data>(options)),
      file_(file.decoded(options.encoding)),
      layout_(find_layout(file_, own_label_name(options))),
      columns_(columns()) {
  rename_columns();
  for (Index j = 0; j < columns(); ++j)
    if (!name(j).empty()) by_name_.emplace(folded(name(j)), j);
  label_column_ = find(options.label_column);
  id_column_ = find(options.id_name());
  for (const auto column : {label_column_, id_column_})
    if (column) columns_[*column].keeps_cells = true;
  // People leave off the last separator where the label is the last cell and there is none.
  least_cells_ = used_columns();
  if (label_column_ == least_cells_ - 1) --least_cells_;

  read_rows();
  if (rows() == 0) throw InputError("{} has column names but no rows; export the table again", file_name());
  if (settle_marks(options.decimal_mark)) read_rows();
  has_origins_ = !options.as_typed && settle_origins();
  if (has_origins_) read_rows();
  refuse_units();
  refuse_totals();
  mend();
}

void Table::read_rows() {
  row_starts_.clear();
  numbers_.clear();
  head_.clear();
  for (auto& column : columns_) {
    column.words.clear();
    column.cells.clear();
  }
  const auto body = layout_.body;
  const Index lines = std::ranges::count(body, body.find('\n') == std::string_view::npos ? '\r' : '\n') + 1;
  numbers_.reserve(std::min(std::min(lines, limits::rows) * columns(), std::ssize(body) + columns()));
  row_.resize(columns());
  for (CsvScanner scanner(body, layout_.separator); !scanner.done();) read_row(scanner);
}

void Table::read_row(CsvScanner& scanner) {
  const char* const start = scanner.position();
  const Index width = columns();
  bool filled = false;
  Index count = 0;
  Index surplus = 0;
  CsvScanner cursor = scanner;  // a local, which can stay in registers
  do {
    Number number;
    if (count >= width) {
      if (!cursor.cell().raw.empty()) surplus = count + 1;
    } else if (Column& column = columns_[count]; !column.keeps_cells && cursor.short_number(number)) {
      column.marks |= number.marks;
      row_[count] = column.value(number);
      filled = true;
    } else {
      scanner = cursor;
      row_[count] = read_cell(scanner, column, filled);
      cursor = scanner;
    }
    ++count;
  } while (cursor.next_cell());
  scanner = cursor;

  if (surplus > 0 || (filled && count < least_cells_))
    throw InputError("{}: the row has {} cells, but the table has {} columns; {}", place_of(start), count, width,
                     surplus > 0 ? "put a cell that holds the separator in quotes" : "complete the row or remove it");
  if (filled) {
    if (rows() == limits::rows)
      throw InputError("{} has more than {} rows, which is the limit; use a part of them", file_name(), limits::rows);
    if (count < width) std::fill(row_.begin() + count, row_.end(), NAN);
    if (rows() < std::clamp<Index>(200'000 / width, 64, 4096)) head_.insert(head_.end(), row_.begin(), row_.end());
    for (Index j = 0; has_origins_ && j < width; ++j) row_[j] -= columns_[j].origin;
    numbers_.insert(numbers_.end(), row_.begin(), row_.end());
    row_starts_.push_back(start);
  }
  for (const auto column : {label_column_, id_column_})
    if (column) columns_[*column].cells.resize(rows());
}

double Table::read_cell(CsvScanner& scanner, Column& column, bool& filled) {
  const Cell cell = scanner.cell();
  if (cell.broken)
    throw InputError("{}: a quote is not closed at its cell's end; close it, and double any quote inside the cell",
                     place_of(cell.raw.data()));
  if (std::ssize(cell.raw) > limits::cell_bytes)
    throw InputError("{}: a cell is longer than {} bytes, which is the limit; shorten it", place_of(cell.raw.data()),
                     limits::cell_bytes);
  if (column.keeps_cells) column.cells.push_back(cell);
  if (cell.raw.empty()) return NAN;
  filled = true;
  const auto number = read_number(cell.raw);
  if (!number) {
    if (!column.keeps_cells && !is_missing(cell.raw)) column.words.push_back({static_cast<RowId>(rows()), cell});
    return NAN;
  }
  column.marks |= number->marks;
  if (std::abs(number->value) <= limits::number) return column.value(*number);
  if (!column.too_large) column.too_large = rows();
  return NAN;
}

/// Settles what 1,234 and 1.234 mean: by the setting, else by the column's other cells, else by the other columns.
/// Returns whether any of them groups digits.
bool Table::settle_marks(config::DecimalMark stated) {
  constexpr int decimal = decimal_point | decimal_comma;
  int in_file = 0;
  for (const auto& column : columns_)
    if (column.words.empty() && !column.keeps_cells) in_file |= column.marks & decimal;
  bool any = false;
  for (auto& column : columns_) {
    int evidence = column.marks & decimal ? column.marks & decimal : in_file;
    if (stated == config::DecimalMark::point) evidence = decimal_point;
    if (stated == config::DecimalMark::comma) evidence = decimal_comma;
    if (evidence == decimal_point) column.grouping = column.marks & doubtful_comma;
    if (evidence == decimal_comma) column.grouping = column.marks & doubtful_point;
    column.unsettled = (column.marks & doubtful_comma) && (evidence == 0 || evidence == decimal);
    any = any || column.grouping;
  }
  return any;
}

/// Units that are words are refused as text among numbers, but dashes would pass for missing cells.
void Table::refuse_units() const {
  const auto cells = CsvScanner(rest_from(0), layout_.separator).row(columns());
  if (std::ranges::all_of(cells, [](const Cell& cell) { return cell.raw.empty() || cell.raw == "-"; }))
    throw InputError("{}: the first row has only dashes, like a row of units; remove it", place(0));
}

void Table::refuse_totals() const {
  const Index last = rows() - 1;
  const auto cells = CsvScanner(rest_from(last), layout_.separator).row(columns());
  for (Index j = 0; j < std::ssize(cells); ++j) {
    auto word = folded(cells[j].raw);
    if (word.ends_with(':')) word.pop_back();
    const auto totals = {"total", "totals", "grand total", "sum", "summe", "gesamt"};
    if (std::ranges::find(totals, word) == totals.end()) continue;
    const auto& column = columns_[j];
    const auto same = [&](const Cell& other) { return other.raw == cells[j].raw; };
    if (std::ranges::count_if(column.cells, same) + std::ranges::count_if(column.words, same, &Word::cell) == 1)
      throw InputError("{}: the last row, {}, looks like totals; remove it", place(last), quote(cells[j].raw));
  }
}

Index Table::used_columns() const {
  Index used = columns();
  while (used > 1 && name(used - 1).empty()) --used;
  return used;
}

std::optional<Index> Table::find(std::string_view name) const {
  const auto [first, end] = by_name_.equal_range(folded(name));
  if (first == end) return std::nullopt;
  if (std::next(first) != end)
    throw InputError("{}: columns {} and {} are both named {}; rename one", file_name(), first->second + 1,
                     std::next(first)->second + 1, quote(name));
  return first->second;
}

Cell Table::cell(Index row, Index column) const {
  if (columns_[column].keeps_cells) return columns_[column].cells[row];
  const auto cells = CsvScanner(rest_from(row), layout_.separator).row(column + 1);
  return column < std::ssize(cells) ? cells[column] : Cell{};
}

std::optional<double> Table::number(Index row, Index column) const {
  const Cell typed = cell(row, column);
  const auto number = read_number(typed.raw);
  if (!number) return std::nullopt;
  if (columns_[column].unsettled && number->marks == doubtful_comma)
    throw InputError(R"({}: {} in column {} may be {} or {}; set decimal_mark = "," or "." under [data])", place(row),
                     quote(typed.raw), quote(name(column)), number->value, std::round(number->value * 1000));
  return columns_[column].value(*number);
}

std::string Table::row_text(Index row, std::optional<Index> blank) const {
  CsvScanner scanner(rest_from(row), layout_.separator);
  std::string text;
  Index column = 0;
  do {
    const char* const start = scanner.position();
    scanner.cell();
    if (column > 0) text += layout_.separator;
    if (column++ != blank) text.append(start, scanner.position());
  } while (scanner.next_cell());
  return text;
}

void Table::require_numbers(Index column) const {
  const Column& cells = columns_[column];
  if (!cells.words.empty())
    throw InputError(
        "{}: column {} holds numbers, but this cell is {}; correct or empty it, or add the column to category_columns "
        "or ignore_columns under [data]",
        place(cells.words[0].row), quote(name(column)), quote(cells.words[0].cell.text()));
  if (cells.too_large)
    throw InputError("{}: the cell in column {} is infinite or larger than {}; correct or empty it",
                     place(*cells.too_large), quote(name(column)), limits::number);
  for (Index row = 0; cells.unsettled && row < rows(); ++row) number(row, column);
}

std::string Table::place_of(const char* position) const {
  return fmt::format("{}:{}", file_name(), line_number(file_.content(), position));
}

}  // namespace labelmesh::io
