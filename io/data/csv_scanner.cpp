#include "io/data/csv_scanner.hpp"

#include <algorithm>

#include "io/data/text.hpp"

namespace labelmesh::io {

std::string Cell::text() const {
  if (!quoted) return std::string(raw);
  std::string text;
  for (std::size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2 : 1) text += raw[i];
  return text;
}

Cell CsvScanner::cell() {
  const auto skip_padding = [&] {
    while (!ends_cell(at_) && (*at_ == ' ' || *at_ == '\t')) ++at_;
  };
  skip_padding();
  Cell cell{.quoted = !done() && *at_ == '"'};
  if (cell.quoted) {
    const char* const start = ++at_;
    while ((at_ = std::find(at_, end_, '"')) != end_ && at_ + 1 != end_ && at_[1] == '"') at_ += 2;
    cell.raw = trim({start, at_});
    cell.broken = done();
    if (!done()) ++at_;
    skip_padding();
  }
  const char* const start = at_;
  while (!ends_cell(at_)) ++at_;
  if (cell.quoted)
    cell.broken = cell.broken || at_ != start;
  else
    cell.raw = trim({start, at_});
  return cell;
}

std::vector<Cell> CsvScanner::row(std::size_t most) {
  std::vector<Cell> cells;
  do {
    const Cell next = cell();
    if (cells.size() < most) cells.push_back(next);
  } while (next_cell());
  return cells;
}

std::size_t line_number(std::string_view text, const char* position) {
  std::size_t line = 1;
  for (const char* at = text.data(); at < position; ++at)
    if (*at == '\n' || (*at == '\r' && (at + 1 == text.data() + text.size() || at[1] != '\n'))) ++line;
  return line;
}

}  // namespace labelmesh::io
