#pragma once

#include <string>
#include <vector>

/// Coloured text, before it is printed or drawn. All text enters through `Line`, which makes it printable.
namespace labelmesh::tools {

enum class Tone { plain, strong, faint, accent, good, warning, bad, banner };

class Line {
 public:
  struct Span {
    std::string text;
    Tone tone = Tone::plain;
  };

  Line() = default;
  Line(const std::string& text, Tone tone = Tone::plain) { add(text, tone); }
  Line(const char* text, Tone tone = Tone::plain) { add(text, tone); }

  Line& add(const std::string& text, Tone tone = Tone::plain);
  Line& add(const char* text, Tone tone = Tone::plain) { return add(std::string(text), tone); }
  Line& add(const Line& other);

  /// Cut with an ellipsis, or padded, to exactly so many columns.
  Line fitted(int columns) const;
  Line right_aligned(int columns) const;

  /// In columns of a terminal.
  int width() const { return width_; }
  const std::vector<Span>& spans() const { return spans_; }

 private:
  std::vector<Span> spans_;
  int width_ = 0;
};

using Page = std::vector<Line>;

/// Lays cells out in columns. `alignment` has a '<' or a '>' for each column.
Page tabulate(const std::vector<std::vector<Line>>& rows, std::string_view alignment);

std::vector<Line> headings(std::initializer_list<const char*> names);

/// The lines, with the terminal's codes for their tones if `coloured`.
std::string to_text(const Page& page, bool coloured = false);

/// 840 µs, 12.3 ms, 1.25 s or 3:07 min; a dash for no number.
std::string brief_time(double seconds);

}  // namespace labelmesh::tools
