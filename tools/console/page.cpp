#include "tools/console/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <utf8proc.h>

#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

/// The bytes and the columns of the longest start of printable text that fits.
std::pair<std::size_t, int> fitting_start(std::string_view text, int room) {
  std::size_t bytes = 0;
  int width = 0;
  while (bytes < text.size()) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[bytes]), text.size() - bytes, &code);
    if (width + utf8proc_charwidth(code) > room) break;
    width += utf8proc_charwidth(code);
    bytes += length;
  }
  return {bytes, width};
}

}  // namespace

Line& Line::add(const std::string& text, Tone tone) {
  std::string shown = printable(text);
  std::ranges::replace(shown, '\n', ' ');
  width_ += fitting_start(shown, INT32_MAX).second;
  if (spans_.empty() || spans_.back().tone != tone) spans_.push_back({"", tone});
  spans_.back().text += shown;
  return *this;
}

Line& Line::add(const Line& other) {
  spans_.insert(spans_.end(), other.spans_.begin(), other.spans_.end());
  width_ += other.width_;
  return *this;
}

Line Line::fitted(int columns) const {
  if (columns <= 0) return {};
  if (width_ <= columns) return Line(*this).add(std::string(columns - width_, ' '));
  Line cut;
  for (const Span& span : spans_) {
    const std::size_t bytes = fitting_start(span.text, columns - 1 - cut.width_).first;
    cut.add(span.text.substr(0, bytes), span.tone);
    if (bytes < span.text.size()) return cut.add("…", span.tone).fitted(columns);
  }
  return cut;
}

Line Line::right_aligned(int columns) const {
  return width_ >= columns ? fitted(columns) : Line(std::string(columns - width_, ' ')).add(*this);
}

Page tabulate(const std::vector<std::vector<Line>>& rows, std::string_view alignment) {
  std::vector<int> widths(alignment.size());
  for (const auto& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths.at(column) = std::max(widths.at(column), row[column].width());
  Page page;
  for (const auto& row : rows) {
    Line& line = page.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (column > 0) line.add("  ");
      if (alignment[column] == '>')
        line.add(row[column].right_aligned(widths[column]));
      else
        line.add(column + 1 == row.size() ? row[column] : row[column].fitted(widths[column]));
    }
  }
  return page;
}

std::vector<Line> headings(std::initializer_list<const char*> names) {
  std::vector<Line> row;
  for (const char* name : names) row.emplace_back(name, Tone::faint);
  return row;
}

std::string to_text(const Page& page, bool coloured) {
  constexpr std::array codes{"0", "1", "2", "36", "32", "33", "31", "7"};
  std::string text;
  for (const Line& line : page) {
    for (const auto& [words, tone] : line.spans())
      text += coloured && tone != Tone::plain ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(std::size_t(tone)), words)
                                              : words;
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string brief_time(double seconds) {
  if (!std::isfinite(seconds)) return "-";
  if (seconds < 0.9995e-3) return fmt::format("{:.0f} µs", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds < 99.95) return fmt::format("{:.3g} s", seconds);
  return fmt::format("{}:{:02} min", std::int64_t(seconds) / 60, std::int64_t(seconds) % 60);
}

}  // namespace labelmesh::tools
