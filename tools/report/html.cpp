#include "tools/report/html.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "tools/console/page.hpp"

namespace labelmesh::tools::html {

std::string escaped(const std::string& text, int columns) {
  Line line(text);
  if (line.width() > columns) line = line.fitted(columns);
  std::string safe;
  for (const char letter : line.spans().front().text)
    safe += std::string_view("<>&\"'").find(letter) == std::string_view::npos ? std::string(1, letter)
                                                                              : fmt::format("&#{};", int(letter));
  return safe;
}

std::string card(const std::string& title, const std::string& body, const std::string& caption, bool wide) {
  return fmt::format("<section{}><h2>{}</h2>\n{}{}</section>\n", wide ? " class=wide" : "", title, body,
                     caption.empty() ? "" : "<p class=caption>" + caption + "</p>");
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::string markup = "<div class=scroll><table>";
  for (const auto& row : rows) {
    markup += "<tr>";
    for (const std::string& cell : row) markup += (&row == &rows.front() ? "<th>" : "<td>") + cell;
    markup += '\n';
  }
  return markup + "</table></div>";
}

std::string key(const std::string& colour, const std::string& meaning) {
  return fmt::format(R"(<span class=key><i style="background:{}"></i><bdi>{}</bdi></span>)", colour, meaning);
}

std::string legend(const std::string& keys) { return "<p class=legend>" + keys + "</p>"; }

std::string bar(const std::vector<Segment>& segments, double whole) {
  std::string markup = "<div class=bar>";
  for (const auto& [size, colour, title] : segments)
    if (size > 0)
      markup +=
          fmt::format(R"(<i style="width:{:.2f}%;background:{}" title="{}"></i>)", 100 * size / whole, colour, title);
  return markup + "</div>";
}

std::string colour(std::size_t place) {
  constexpr std::array<const char*, palette_size> palette{"#3b7dd8", "#f08c2e", "#2fa66a", "#e0485a",
                                                          "#8e6bd1", "#1fb5c4", "#d9b90f", "#e377b8",
                                                          "#9c6b4e", "#8dbb35", "#4a56a6", "#f4a9a0"};
  return place < palette.size() ? palette.at(place) : "#9aa3af";
}

std::string percent(double share) { return std::isfinite(share) ? fmt::format("{:.1f}%", 100 * share) : "–"; }

double Axis::place(double value) const {
  const double way = logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return std::isnan(way) ? 500 : 1000 * std::clamp(way, 0.0, 1.0);
}

std::vector<double> Axis::ticks() const {
  if (!label || !std::isfinite(high - low)) return {};
  if (high <= low) return {low};
  std::vector<double> values;
  if (logarithmic && high >= 30 * low) {
    const int first = int(std::ceil(std::log10(low) - 1e-9));
    const int last = int(std::floor(std::log10(high) + 1e-9));
    for (int power = last; power >= first; power -= 1 + (last - first) / 6) values.push_back(std::pow(10.0, power));
    if (values.size() > 1) return values;
    return {low, std::sqrt(low * high), high};
  }
  if (logarithmic && high >= 3 * low) return {low, std::sqrt(low * high), high};
  const double least = (high - low) / 5;
  const double unit = std::pow(10.0, std::floor(std::log10(least)));
  constexpr std::array multiples{1.0, 2.0, 5.0, 10.0};
  const double step = unit * *std::ranges::lower_bound(multiples, std::min(least / unit - 1e-9, 10.0));
  for (int count = 0; count <= 5; ++count)
    if (const double value = (std::ceil(low / step) + count) * step; value <= high + 1e-9 * step)
      values.push_back(value);
  return values;
}

std::string Plot::step(char verb, double x, double y) const {
  return fmt::format("{}{} {}", verb, std::lround(x_.place(x)), std::lround(1000 - y_.place(y)));
}

void Plot::path(const std::string& steps, const std::string& colour, double width, const std::string& attributes) {
  if (!steps.empty())
    shapes_ += fmt::format(R"(<path stroke="{}" stroke-width="{}" {} d="{}"/>)", colour, width, attributes, steps);
}

void Plot::box(double left, double right, double bottom, double top, const std::string& colour,
               const std::string& title) {
  shapes_ +=
      fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"><title>{}</title></rect>)",
                  x_.place(left), 1000 - y_.place(top), x_.place(right) - x_.place(left),
                  y_.place(top) - y_.place(bottom), colour, title);
}

void Plot::text(double x, double y, const std::string& markup, const std::string& kind, const std::string& title) {
  texts_ += fmt::format(R"(<span class="{}" style="left:{:.1f}%;bottom:{:.2f}%" title="{}">{}</span>)", kind,
                        x_.place(x) / 10, y_.place(y) / 10, title, markup);
}

void Plot::lane(double y, const std::string& markup) {
  texts_ +=
      fmt::format(R"(<span class=y style="bottom:{:.2f}%" title="{}">{}</span>)", y_.place(y) / 10, markup, markup);
}

std::string Plot::markup(const std::string& description, int height, const std::string& kind) const {
  Plot under(x_, y_);
  std::string grid;
  for (const double x : x_.ticks()) {
    grid += fmt::format("M{:.0f} 0v1000", x_.place(x));
    under.texts_ += fmt::format(R"(<span class=x style="left:{:.1f}%">{}</span>)", x_.place(x) / 10, x_.label(x));
  }
  for (const double y : y_.ticks()) {
    grid += fmt::format("M0 {:.0f}h1000", 1000 - y_.place(y));
    under.lane(y, y_.label(y));
  }
  under.path(grid, "var(--rule)", 1);
  return fmt::format(
      R"(<div class="plot {}" style="height:{}px" role=img aria-label="{}"><svg viewBox="0 0 1000 1000" )"
      R"(preserveAspectRatio="none">{}{}</svg>{}{}</div>)"
      "\n",
      kind, height, description, under.shapes_, shapes_, under.texts_, texts_);
}

}  // namespace labelmesh::tools::html
