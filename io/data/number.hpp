#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// Numbers as people and spreadsheets write them.
namespace labelmesh::io {

/// A finite number with at most a sign, one decimal point or comma, and an exponent.
std::optional<double> plain_number(std::string_view text);

/// What a cell's spelling says about the decimal mark. The values are bits, so that those of many cells add up.
enum Marks : std::uint8_t {
  no_mark = 0,
  decimal_point = 1,   ///< 1.5 or 1,234,567
  decimal_comma = 2,   ///< 1,5 or 1.234.567
  doubtful_point = 4,  ///< 1.234, which is a thousand times as much if the point groups digits
  doubtful_comma = 8,  ///< 1,234
};

/// The Marks of a number with `whole` digits before its point or comma, and `decimals` after it.
inline Marks marks_of(char mark, char first_digit, std::ptrdiff_t whole, std::ptrdiff_t decimals) {
  const bool doubtful = decimals == 3 && whole >= 1 && whole <= 3 && first_digit != '0';
  if (mark == '.') return doubtful ? doubtful_point : decimal_point;
  return doubtful ? doubtful_comma : decimal_comma;
}

struct Number {
  double value;  ///< a doubtful mark is read as a decimal mark
  Marks marks;
};

/// Also reads grouped digits, a currency sign, a per cent sign, and a debt in brackets. `text` has no padding.
std::optional<Number> read_number(std::string_view text);

/// Whether `text` is one of the usual spellings of a missing value.
bool is_missing(std::string_view text);

}  // namespace labelmesh::io
