#include "io/data/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include <strings.h>

#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Digits with one mark at most, and perhaps a sign and an exponent.
std::optional<Number> simple_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text[0] == '-') return std::nullopt;
  const std::size_t whole = std::ranges::find_if_not(text, is_digit) - text.begin();
  const char mark = whole < text.size() ? text[whole] : '\0';
  char copy[64];
  if (mark == ',' && text.size() <= sizeof copy) {
    text = {copy, text.copy(copy, sizeof copy)};
    copy[whole] = '.';
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || std::isnan(value)) return std::nullopt;
  if (error != std::errc()) value = text.find('-') == std::string_view::npos ? INFINITY : 0;
  // An exponent settles the doubt.
  const std::ptrdiff_t decimals = text.size() == whole + 4 && std::all_of(text.end() - 3, text.end(), is_digit) ? 3 : 0;
  const Marks marks = mark == '.' || mark == ',' ? marks_of(mark, text[0], whole, decimals) : no_mark;
  return Number{negative ? -value : value, marks};
}

bool drop_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text = trim(text.substr(prefix.size()));
  return found;
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  if (found) text = trim(text.substr(0, text.size() - suffix.size()));
  return found;
}

/// Such as 1,234,567.8 or 1 234,5.
std::optional<Number> grouped_number(std::string_view text) {
  const std::size_t lead = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (lead == 0 || lead > 3 || text[0] == '0') return std::nullopt;
  for (const std::string_view gap : {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009"}) {
    std::string digits(text.substr(0, lead));
    auto rest = text.substr(lead);
    while (rest.starts_with(gap) && rest.size() >= gap.size() + 3 &&
           std::ranges::all_of(rest.substr(gap.size(), 3), is_digit)) {
      digits += rest.substr(gap.size(), 3);
      rest.remove_prefix(gap.size() + 3);
    }
    if (digits.size() == lead) continue;
    if (!rest.empty() && (rest.starts_with(gap) || (rest[0] != '.' && rest[0] != ','))) return std::nullopt;
    auto number = simple_number(digits.append(rest));
    if (number && gap == ",") number->marks = decimal_point;
    if (number && gap == ".") number->marks = decimal_comma;
    return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  const auto number = simple_number(text);
  return number && std::isfinite(number->value) ? std::optional(number->value) : std::nullopt;
}

std::optional<Number> read_number(std::string_view text) {
  if (const auto number = simple_number(text)) return number;
  if (text.size() > 64 || std::ranges::none_of(text, is_digit)) return std::nullopt;
  // Spreadsheets put an apostrophe before a number that is stored as text.
  drop_prefix(text, "'");
  const auto drop_minus = [&] {
    return drop_prefix(text, "-") || drop_prefix(text, "\u2212") || drop_prefix(text, "\u2013");
  };
  bool negative = (text.ends_with(')') && drop_prefix(text, "(") && drop_suffix(text, ")")) || drop_minus();
  if (!negative && !drop_prefix(text, "+")) negative = drop_suffix(text, "-");
  for (const std::string_view currency : {"$", "\u20ac", "\u00a3", "\u00a5"})
    if (drop_prefix(text, currency) || drop_suffix(text, currency)) negative = negative || drop_minus();
  const double unit = drop_suffix(text, "%") ? 0.01 : 1;
  if (text.starts_with('-') || text.starts_with('+')) return std::nullopt;
  auto number = simple_number(text);
  if (!number) number = grouped_number(text);
  if (number) number->value *= negative ? -unit : unit;
  return number;
}

bool is_missing(std::string_view text) {
  static constexpr std::string_view spellings[] = {
      "?",    "na",   "n/a",    "nan",    "-nan",    "null",    "none",  "nil",    "missing", "n.a.",
      "n.a",  "<na>", "(null)", "\\n",    ".",       "-",       "--",    "\u2013", "\u2014",  "(blank)",
      "#n/a", "#na",  "#nv",    "#null!", "#div/0!", "#value!", "#num!", "#ref!"};
  // Stata has .a to .z, and SAS .A to .Z.
  if (text.size() == 2 && text[0] == '.' && std::isalpha(static_cast<unsigned char>(text[1]))) return true;
  return text.empty() || std::ranges::any_of(spellings, [&](std::string_view spelling) {
           return spelling.size() == text.size() && strncasecmp(spelling.data(), text.data(), text.size()) == 0;
         });
}

}  // namespace labelmesh::io
