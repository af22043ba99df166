#include "io/data/csv_writer.hpp"

#include <algorithm>

#include "io/data/number.hpp"

namespace labelmesh::io {
namespace {

bool would_run(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.size() > 1 && (text[0] == '=' || text[0] == '@' || text[0] == '+' || text[0] == '-') &&
         !plain_number(text);
}

}  // namespace

void append_csv_cell(std::string& out, std::string_view text) {
  // Some spreadsheets split at semicolons and tabs.
  const bool in_quotes = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t'; });
  if (in_quotes) out += '"';
  if (would_run(text)) out += '\'';
  if (!in_quotes) {
    out += text;
    return;
  }
  for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
  out += '"';
}

std::string unguarded(std::string text) {
  if (text.size() > 1 && text[0] == '\'' && std::string_view("=+-@\t\r").find(text[1]) != std::string_view::npos)
    text.erase(0, 1);
  return text;
}

void append_csv_row(std::string& out, std::initializer_list<std::string_view> cells) {
  for (const auto cell : cells) {
    append_csv_cell(out, cell);
    out += ',';
  }
  out.back() = '\n';
}

}  // namespace labelmesh::io
