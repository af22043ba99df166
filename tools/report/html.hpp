#pragma once

#include <functional>
#include <string>
#include <vector>

/// The report's building blocks. They take and give markup, so users' text must pass through `escaped` first.
namespace labelmesh::tools::html {

/// Safe in an element and in a quoted attribute. It is cut at `columns`.
std::string escaped(const std::string& text, int columns = 80);

/// Half as wide as the page, or `wide`; on a narrow screen all are as wide as the page.
std::string card(const std::string& title, const std::string& body, const std::string& caption = "", bool wide = false);

/// The first row is the head.
std::string table(const std::vector<std::vector<std::string>>& rows);

/// A dot of a colour, such as "var(--late)", and its meaning.
std::string key(const std::string& colour, const std::string& meaning);
std::string legend(const std::string& keys);

struct Segment {
  double size = 0;
  std::string colour;
  std::string title;
};

/// Segments side by side, in a bar that `whole` would fill.
std::string bar(const std::vector<Segment>& segments, double whole);

/// The colour of the class or stage in this place; grey from `palette_size` on.
std::string colour(std::size_t place);
inline constexpr std::size_t palette_size = 12;

std::string percent(double share);

struct Axis {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::function<std::string(double)> label;  ///< none for an axis without ticks

  /// From 0 to 1000.
  double place(double value) const;
  std::vector<double> ticks() const;
};

/// A chart that stretches to any width, while its text and lines keep their size.
class Plot {
 public:
  Plot(Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {}

  /// The path command `verb`, such as 'M' or 'L', to this point.
  std::string step(char verb, double x, double y) const;

  void path(const std::string& steps, const std::string& colour, double width, const std::string& attributes = "");
  void box(double left, double right, double bottom, double top, const std::string& colour, const std::string& title);

  /// Centred on the point.
  void text(double x, double y, const std::string& markup, const std::string& kind, const std::string& title = "");

  /// Names a height, in the margin.
  void lane(double y, const std::string& markup);

  /// `description` is for those who cannot see it.
  std::string markup(const std::string& description, int height, const std::string& kind = "") const;

 private:
  Axis x_;
  Axis y_;
  std::string shapes_;
  std::string texts_;
};

extern const std::string_view style_sheet;

}  // namespace labelmesh::tools::html
