#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/data/number.hpp"

namespace labelmesh::io {

/// A cell of a CSV file, without its padding and its outer quotes.
struct Cell {
  std::string_view raw;
  bool quoted = false;
  bool broken = false;  ///< its quote is never closed, or text follows the closing one

  std::string text() const;
};

/// Cuts text into cells. libcsv copies each byte and calls back for each cell, and tells no positions, which errors
/// need. Here the short numbers that fill large files are read where they lie, in one pass.
class CsvScanner {
 public:
  CsvScanner(std::string_view text, char separator)
      : at_(text.data()), end_(text.data() + text.size()), separator_(separator) {}

  bool done() const { return at_ == end_; }
  const char* position() const { return at_; }

  /// Reads a cell, up to the separator or line end after it.
  Cell cell();

  /// As `cell`, for a bare number of up to 15 digits. Reads nothing if the cell is anything else.
  bool short_number(Number& number);

  /// Steps over what ends a cell. Returns whether the row has another.
  bool next_cell() {
    if (done()) return false;
    const char letter = *at_++;
    if (letter == '\r' && !done() && *at_ == '\n') ++at_;
    return letter == separator_;
  }

  /// Reads a row, and keeps its first `most` cells.
  std::vector<Cell> row(std::size_t most);

 private:
  bool ends_cell(const char* at) const { return at == end_ || *at == separator_ || *at == '\n' || *at == '\r'; }

  const char* at_;
  const char* end_;
  char separator_;
};

inline bool CsvScanner::short_number(Number& number) {
  static constexpr double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  // With this much text left, nothing below can pass the end.
  if (end_ - at_ < 24) return false;
  const char* at = at_;
  const bool quoted = *at == '"';
  if (quoted || *at == ' ') ++at;
  const bool negative = *at == '-';
  if (negative) ++at;
  const char* const first = at;
  std::int64_t digits = 0;
  const auto read_digits = [&] {
    const char* const start = at;
    for (; static_cast<unsigned>(*at - '0') < 10 && at < first + 15; ++at) digits = digits * 10 + (*at - '0');
    return at - start;
  };
  const auto whole = read_digits();
  if (whole == 0) return false;
  if (const char mark = *at; mark == '.' || (mark == ',' && (quoted || separator_ != ','))) {
    ++at;
    const auto decimals = read_digits();
    number = {static_cast<double>(digits) / powers[decimals], marks_of(mark, *first, whole, decimals)};
  } else {
    number = {static_cast<double>(digits), no_mark};
  }
  if ((quoted && *at++ != '"') || !ends_cell(at)) return false;
  if (negative) number.value = -number.value;
  at_ = at;
  return true;
}

/// The number of the line that `position` is in, from 1.
std::size_t line_number(std::string_view text, const char* position);

}  // namespace labelmesh::io
