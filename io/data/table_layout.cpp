#include "io/data/table_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "config/error.hpp"
#include "io/data/column_survey.hpp"
#include "io/data/csv_scanner.hpp"
#include "io/data/limits.hpp"
#include "io/data/other_formats.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

struct SampleRow {
  std::string_view text;
  std::vector<Cell> cells;

  std::string_view at(std::size_t column) const { return column < cells.size() ? cells[column].raw : ""; }
  std::size_t filled() const {
    return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.raw.empty(); });
  }
};

/// The first rows that are not blank, as one separator cuts them.
struct Sample {
  char separator;
  std::vector<SampleRow> rows;
  std::size_t width = 1;  ///< the commonest above 1
  double fit = 0;         ///< the share of rows that have it

  Sample(std::string_view text, char cut_at) : separator(cut_at) {
    std::map<std::size_t, int> widths;
    const auto start = text.substr(0, 4'000'000);
    for (CsvScanner scanner(start, separator); !scanner.done() && rows.size() < 60;) {
      const char* const first = scanner.position();
      auto cells = scanner.row(limits::columns + 1);
      SampleRow row{{first, scanner.position()}, std::move(cells)};
      if (row.filled() == 0) continue;
      if (row.cells.size() > 1 && std::ranges::none_of(row.cells, &Cell::broken)) ++widths[row.cells.size()];
      rows.push_back(std::move(row));
    }
    for (const auto& [cells, count] : widths)
      if (const double share = count / static_cast<double>(rows.size()); share >= fit && share > 0.25) {
        width = cells;
        fit = share;
      }
  }
};

Sample best_sample(std::string_view& text) {
  if (text.starts_with("sep=") && text.size() > 5 && (text[5] == '\r' || text[5] == '\n') &&
      std::string_view(",;\t|").find(text[4]) != std::string_view::npos) {
    const char stated = text[4];
    text.remove_prefix(5);
    return {text, stated};
  }
  // Commas lose a tie, as they may be decimal commas.
  Sample best(text, ',');
  for (const char separator : {'|', ';', '\t'})
    if (Sample other(text, separator); other.fit > 0 && other.fit >= best.fit) best = std::move(other);
  return best;
}

bool is_word(std::string_view cell) { return !is_missing(cell) && !read_number(cell); }

/// Whether the first of these rows is a header and not data.
bool starts_with_names(std::span<const SampleRow> rows) {
  const SampleRow& top = rows.front();
  const auto below = [&](std::size_t column, auto&& test) {
    return std::ranges::count_if(rows.subspan(1), [&](const SampleRow& row) { return bool(test(row.at(column))); });
  };
  const auto is_fraction = [](std::string_view cell) { return std::fmod(plain_number(cell).value_or(0), 1) != 0; };
  std::size_t numbers = 0;
  bool counts_from_zero = true;
  bool fractions_below = false;
  for (std::size_t j = 0; j < top.cells.size(); ++j) {
    if (is_word(top.at(j)) && below(j, read_number) > below(j, is_word)) return true;
    if (!read_number(top.at(j))) continue;
    counts_from_zero = counts_from_zero && top.at(j) == std::to_string(numbers);
    fractions_below = fractions_below || below(j, is_fraction) > 0;
    ++numbers;
  }
  // pandas names an array's columns 0, 1, 2 and so on.
  return numbers == 0 || (counts_from_zero && (numbers >= 5 || (numbers >= 2 && fractions_below)));
}

/// The place of the table's first row, and whether that is a header.
std::pair<std::size_t, bool> find_top(const Sample& sample, std::string_view label_column) {
  const std::span rows(sample.rows);
  const std::string label = folded(label_column);
  const auto is_wide = [&](const SampleRow& row) { return row.cells.size() + 1 >= sample.width; };
  for (std::size_t i = 0; i < rows.size(); ++i)
    if (is_wide(rows[i]) && rows[i].filled() >= std::min<std::size_t>(sample.width, 2) &&
        std::ranges::any_of(rows[i].cells, [&](const Cell& cell) {
          return std::ssize(cell.raw) <= limits::name_bytes && is_word(cell.raw) && folded(cell.raw) == label;
        }))
      return {i, true};

  std::size_t fullest = 0;
  for (const auto& row : rows) fullest = std::max(fullest, std::min(row.filled(), sample.width));
  const auto is_title = [&](std::size_t i) {
    const SampleRow& row = rows[i];
    if (!is_wide(row)) return true;
    if (std::ranges::none_of(row.cells, is_word, &Cell::raw)) return false;
    std::set<std::string_view> different;
    for (const Cell& cell : row.cells)
      if (!cell.raw.empty()) different.insert(cell.raw);
    // A title, or a row of group names, is less complete than the row of words below it.
    const bool complete = different.size() + (row.at(0).empty() ? 1 : 0) >= fullest;
    const auto rest = rows.subspan(i + 1);
    return !complete && std::ranges::any_of(rest, [&](const SampleRow& later) {
      return later.filled() > different.size() &&
             std::ranges::none_of(later.cells, [](const Cell& cell) { return read_number(cell.raw).has_value(); }) &&
             starts_with_names(rows.subspan(&later - rows.data()));
    });
  };
  std::size_t top = 0;
  while (top + 1 < rows.size() && is_title(top)) ++top;
  return {top, starts_with_names(rows.subspan(top))};
}

/// Survey tools repeat each column's question below its name, and Qualtrics adds a row of import ids.
std::size_t rows_that_describe(const SampleRow& header, std::span<const SampleRow> rows) {
  if (rows.size() < 3) return 0;
  const auto is_import_id = [](const Cell& cell) { return cell.raw.find("ImportId") != std::string_view::npos; };
  for (const std::size_t last : {0, 1})
    if (2 * std::ranges::count_if(rows[last].cells, is_import_id) > std::ssize(header.cells)) return last + 1;
  std::size_t questions = 0;
  for (std::size_t j = 0; j < header.cells.size(); ++j) {
    const auto above_numbers = std::ranges::count_if(
        rows.subspan(1), [&](const SampleRow& row) { return read_number(row.at(j)).has_value(); });
    const std::string_view cell = rows[0].at(j);
    if (read_number(cell)) return 0;
    if (above_numbers == 0 ||
        std::ranges::any_of(rows.subspan(1), [&](const SampleRow& row) { return is_word(row.at(j)); }))
      continue;
    // A unit or a marker such as "n.d." is too short for a question.
    if (cell.size() < 8 && cell != header.at(j) && !cell.empty()) return 0;
    questions += !cell.empty();
  }
  return questions >= 2 ? 1 : 0;
}

/// Without quotes, the first cells must all differ, or the surplus cell could come of a decimal comma.
bool start_with_row_names(std::span<const SampleRow> rows, std::size_t names) {
  if (std::ranges::all_of(rows, [](const SampleRow& row) { return row.cells[0].quoted; })) return true;
  std::set<std::string_view> firsts;
  bool rising = true;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].cells.size() != names + 1 || !firsts.insert(rows[i].at(0)).second) return false;
    rising &= i == 0 || plain_number(rows[i].at(0)) > plain_number(rows[i - 1].at(0));
  }
  return names >= 2 && rows.size() >= 3 && (rising || rows.size() >= 30 || is_word(rows[0].at(0)));
}

/// Rows whose surplus cell is always empty may instead be numbered ones without a label.
bool end_with_a_separator(std::span<const SampleRow> rows, const std::string& first_name) {
  if (std::ranges::any_of(rows, [](const SampleRow& row) { return !row.cells.back().raw.empty(); })) return false;
  const auto is_whole = [](const SampleRow& row) { return std::fmod(plain_number(row.at(0)).value_or(0), 1) == 0; };
  return rows.size() < 10 || names_rows(first_name) || !std::ranges::all_of(rows, is_whole) ||
         plain_number(rows.back().at(0)).value_or(0) - plain_number(rows.front().at(0)).value_or(0) + 1 !=
             double(rows.size());
}

}  // namespace

std::string_view text_of(const InputFile& file) {
  auto text = file.content();
  while (text.starts_with("\ufeff")) text.remove_prefix(3);
  if (text.ends_with('\x1a')) text.remove_suffix(1);
  return text;
}

TableLayout find_layout(const InputFile& file, std::string_view label_column) {
  auto text = text_of(file);
  refuse_other_formats(text, file.name());
  const Sample sample = best_sample(text);
  if (sample.rows.empty()) throw InputError("{} is empty; export the table again", file.name());
  if (sample.fit == 0) refuse_blank_aligned(text, file.name());
  const auto [top, is_header] = find_top(sample, label_column);
  const SampleRow& first = sample.rows[top];
  const auto place = fmt::format("{}:{}", file.name(), line_number(file.content(), first.text.data()));
  if (std::ssize(first.cells) > limits::columns)
    throw InputError("{}: there are more than {} columns, which is the limit; reduce them, such as to an embedding",
                     place, limits::columns);
  if (!is_header && (top > 0 || first.cells.size() < sample.width))
    throw InputError(
        "{}: no row of column names fits the {} cells of the rows; add one, or put decimal commas in quotes", place,
        sample.width);

  TableLayout layout{.separator = sample.separator};
  if (is_header) layout.header = first.text;
  layout.body = text.substr(first.text.data() + layout.header.size() - text.data());
  for (const Cell& cell : first.cells) {
    const auto& name = layout.names.emplace_back(is_header ? cell.text() : std::to_string(layout.names.size() + 1));
    if (is_header && cell.broken) throw InputError("{}: a quote is not closed at its cell's end; correct it", place);
    if (std::ssize(name) > limits::name_bytes)
      throw InputError("{}: a column's name is longer than {} bytes, which is the limit; shorten it", place,
                       limits::name_bytes);
    if (!is_utf8(name)) throw InputError("{}: {}", place, not_utf8(name));
  }
  // numpy.savetxt writes its header as a comment, and R gives its row names no column name.
  if (layout.names[0].starts_with("# ")) layout.names[0].erase(0, 2);
  auto data = std::span(sample.rows).subspan(top + 1);
  if (const std::size_t more = is_header ? rows_that_describe(first, data) : 0; more > 0) {
    const std::string_view last = data[more - 1].text;
    layout.body = text.substr(last.data() + last.size() - text.data());
    data = data.subspan(more);
  }
  if (is_header && !data.empty() && first.cells.size() + 1 == sample.width &&
      start_with_row_names(data, first.cells.size()) && !end_with_a_separator(data, layout.names[0]))
    layout.names.insert(layout.names.begin(), "");
  return layout;
}

}  // namespace labelmesh::io
