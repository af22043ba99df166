#include <map>
#include <numeric>

#include <fmt/format.h>

#include "tools/report/html.hpp"
#include "tools/report/report.hpp"
#include "tools/report/summary_figures.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

using HtmlRows = std::vector<std::vector<std::string>>;

/// The classes that the page lists: the largest, as there may be thousands. The largest of those have a colour.
struct ListedClasses {
  static constexpr std::size_t most = 40;

  explicit ListedClasses(const io::Json& summary) {
    for (const auto& name : summary.value("classes", io::Json::array())) names.push_back(name);
    rows.resize(names.size());
    for (const auto& site : summary.at("sites"))
      for (std::size_t each = 0; each < names.size(); ++each)
        rows[each] += site.at("by_class").at(each).get<std::int64_t>();
    listed.resize(names.size());
    std::iota(listed.begin(), listed.end(), 0);
    if (names.size() > html::palette_size)
      std::ranges::stable_sort(listed, std::greater(), [this](auto each) { return rows[each]; });
    listed.resize(std::min(listed.size(), most));
    shade.assign(names.size(), html::palette_size);
    for (std::size_t place = 0; place < std::min(listed.size(), html::palette_size); ++place)
      shade[listed[place]] = place;
  }

  std::vector<std::string> names;
  std::vector<std::int64_t> rows;
  std::vector<std::size_t> listed;
  std::vector<std::size_t> shade;  ///< of each class, its place in the palette
};

/// From blue for the lowest values to orange for the highest.
std::string value_colour(std::size_t bin) {
  const double way = double(bin) / (RowDigest::bins - 1);
  return fmt::format("hsl({:.0f},70%,{:.0f}%)", 235 - 210 * way, 56 - 12 * std::sin(3.14 * way));
}

double quantile_of(std::vector<float> values, double share) {
  const auto place = values.begin() + std::lround(share * double(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// A few far rows must not shrink all others, and are drawn on the edge.
html::Axis picture_axis(const std::vector<RowDigest::Dot>& dots, float RowDigest::Dot::*coordinate) {
  std::vector<float> values(dots.size());
  std::ranges::transform(dots, values.begin(), coordinate);
  const double low = quantile_of(values, 0.003);
  const double high = quantile_of(values, 0.997);
  return {low - 0.04 * (high - low), high + 0.04 * (high - low)};
}

void name_classes(html::Plot& plot, const html::Axis& x, const html::Axis& y, const ListedClasses& classes,
                  const RowDigest& rows) {
  std::vector<std::array<std::vector<float>, 2>> places(html::palette_size + 1);
  for (const RowDigest::Dot& dot : rows.dots) {
    if (dot.group < 0) continue;
    places[classes.shade[dot.group]][0].push_back(dot.x);
    places[classes.shade[dot.group]][1].push_back(dot.y);
  }
  std::vector<std::pair<double, double>> taken;
  for (std::size_t shade = 0; shade < html::palette_size; ++shade) {
    if (places[shade][0].empty()) continue;
    const double across = quantile_of(places[shade][0], 0.5);
    const double up = quantile_of(places[shade][1], 0.5);
    const auto covers = [&](const auto& other) {
      return std::abs(other.first - x.place(across)) < 220 && std::abs(other.second - y.place(up)) < 48;
    };
    if (std::ranges::any_of(taken, covers)) continue;
    taken.emplace_back(x.place(across), y.place(up));
    plot.text(across, up, html::escaped(classes.names[classes.listed[shade]], 14), "name");
  }
}

std::string picture_card(const ListedClasses& classes, const RowDigest& rows) {
  const bool regression = classes.names.empty();
  const html::Axis x = picture_axis(rows.dots, &RowDigest::Dot::x);
  const html::Axis y = picture_axis(rows.dots, &RowDigest::Dot::y);
  html::Plot plot(x, y);
  // In several coats, so that no class covers another.
  constexpr std::size_t coats = 5;
  std::map<std::pair<std::size_t, int>, std::string> paths;
  for (std::size_t each = 0; each < rows.dots.size(); ++each) {
    const RowDigest::Dot& dot = rows.dots[each];
    paths[{each % coats, dot.group < 0 || regression ? dot.group : int(classes.shade[dot.group])}] +=
        plot.step('M', dot.x, dot.y) + "h0";
  }
  for (const auto& [place, steps] : paths) {
    const auto colour = regression ? value_colour : html::colour;
    plot.path(steps, place.second < 0 ? "var(--none)" : colour(place.second), rows.dots.size() > 1000 ? 4 : 7,
              R"(stroke-linecap="round" opacity=".75")");
  }

  std::string keys;
  if (regression)
    keys =
        html::key(value_colour(0), fmt::format("{:.4g}", rows.lowest)) +
        html::key(value_colour(RowDigest::bins / 2), fmt::format("{:.4g}", std::midpoint(rows.lowest, rows.highest))) +
        html::key(value_colour(RowDigest::bins - 1), fmt::format("{:.4g}", rows.highest));
  else
    name_classes(plot, x, y, classes, rows);
  if (classes.names.size() > html::palette_size) keys += html::key(html::colour(html::palette_size), "smaller classes");
  if (std::ranges::count(rows.dots, -1, &RowDigest::Dot::group) > 0) keys += html::key("var(--none)", "unreached");
  const char* things = rows.of_groups ? "groups" : "rows";
  return html::card(
      fmt::format("The {}, by label", things),
      plot.markup(fmt::format("The {} in two dimensions, coloured by label", things), 370, "bare") + html::legend(keys),
      fmt::format("{} {} {} as the graph labels them, seen from where the labels lie farthest apart. Dots that overlap "
                  "here may be distant in "
                  "other directions.",
                  rows.dots.size() < RowDigest::max_dots ? "All" : "A sample of", with_commas(std::ssize(rows.dots)),
                  things));
}

std::string class_card(const io::Json& summary, const ListedClasses& classes) {
  const io::Json estimate = summary.value("estimate", io::Json::object());
  HtmlRows table{{"class", "rows", ""}};
  for (const char* rate : {"recall", "precision"})
    if (estimate.contains(rate)) table[0].emplace_back(rate);
  const auto largest = double(std::ranges::max(classes.rows));
  const auto all = double(std::reduce(classes.rows.begin(), classes.rows.end()));
  for (const std::size_t each : classes.listed) {
    const std::string colour = html::colour(classes.shade[each]);
    const auto size = double(classes.rows[each]);
    table.push_back({html::key(colour, html::escaped(classes.names[each])), with_commas(classes.rows[each]),
                     html::bar({{size, colour, html::percent(size / all)}}, largest)});
    for (const char* rate : {"recall", "precision"})
      if (estimate.contains(rate)) table.back().push_back(rate_cell(estimate[rate].at(each)));
  }
  std::string caption = fmt::format("The {} largest of {} classes; summary.json has all. ", classes.listed.size(),
                                    with_commas(std::ssize(classes.names)));
  if (classes.listed.size() == classes.names.size()) caption.clear();
  if (!estimate.empty())
    caption +=
        "Recall is the share of a class's rows that are found. Precision is the share of the rows given a class that "
        "have it. Both come from held-out labels, with their 95% intervals.";
  return html::card("By class", html::table(table), caption);
}

std::string histogram(std::span<const std::int64_t> counts, const html::Axis& x,
                      const std::function<std::string(std::size_t)>& colour, const std::string& description,
                      int height) {
  const auto rows = [](double count) {
    return count >= 1e4 ? fmt::format("{:g}k", count / 1e3) : fmt::format("{:g}", count);
  };
  html::Plot plot(x, {0, std::max(5.0, 1.05 * double(std::ranges::max(counts))), false, rows});
  const double width = (x.high - x.low) / double(counts.size());
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double left = x.low + width * double(bin);
    plot.box(left + 0.06 * width, left + 0.94 * width, 0, double(counts[bin]), colour(bin),
             with_commas(counts[bin]) + " rows");
  }
  return plot.markup(description, height);
}

std::string value_card(const RowDigest& rows) {
  const html::Axis values{rows.lowest, rows.highest, false, [](double value) { return fmt::format("{:.4g}", value); }};
  return html::card("By value", histogram(rows.values, values, value_colour, "Propagated rows by value", 340),
                    "The propagated rows, by the value that the graph gives them before the blend.");
}

std::string confidence_card(const io::Json& summary) {
  std::vector<std::int64_t> counts;
  for (const auto& site : summary.at("sites")) {
    counts.resize(site.at("by_confidence").size());
    for (std::size_t bin = 0; bin < counts.size(); ++bin) counts[bin] += site["by_confidence"][bin].get<std::int64_t>();
  }
  const std::size_t half = counts.size() / 2;
  const auto all = double(std::reduce(counts.begin(), counts.end()));
  const auto doubtful = double(std::reduce(counts.begin(), counts.begin() + std::ptrdiff_t(half)));
  const html::Axis shares{0, 1, false, [](double share) { return fmt::format("{:.0f}%", 100 * share); }};
  const auto colour = [&](std::size_t bin) { return bin < half ? "var(--late)" : "var(--accent)"; };
  return html::card("Confidence", histogram(counts, shares, colour, "Propagated rows by confidence", 160),
                    fmt::format("Of the propagated rows, {} have a confidence of 90% or more, and {} of less than 50%.",
                                html::percent(double(counts.back()) / all), html::percent(doubtful / all)));
}

}  // namespace

std::string site_card(const io::Json& summary) {
  const ListedClasses classes(summary.contains("training") ? io::Json{{"sites", io::Json::array()}} : summary);
  const char* last = summary.contains("training") ? "rounds" : "unreached";
  HtmlRows table{{"site", "rows", "given", "propagated", last}};
  HtmlRows counts{{"site"}};
  if (!classes.names.empty()) table[0].emplace_back("classes");
  for (const std::size_t each : classes.listed) counts[0].push_back(html::escaped(classes.names[each], 24));
  for (const auto& site : summary.at("sites")) {
    table.push_back({html::escaped(site.at("name"))});
    counts.push_back(table.back());
    for (const char* key : {"rows", "given", "propagated", last})
      table.back().push_back(with_commas(site.value(key, std::int64_t{0})));
    std::vector<html::Segment> segments;
    for (const std::size_t each : classes.listed) {
      const std::int64_t count = site.at("by_class").at(each);
      counts.back().push_back(with_commas(count));
      if (segments.size() < html::palette_size)
        segments.push_back({double(count), html::colour(segments.size()), with_commas(count)});
    }
    if (segments.empty()) continue;
    auto others = site.at("rows").get<double>() - site.at("unreached").get<double>();
    for (const html::Segment& segment : segments) others -= segment.size;
    segments.push_back({others, html::colour(html::palette_size), "smaller classes"});
    table.back().push_back(html::bar(segments, site.at("rows")));
  }
  const std::string details = "<details><summary>Rows by site and class</summary>" + html::table(counts) + "</details>";
  std::string caption = about(summary).empty() ? "" : "Sites round their counts to five. ";
  if (!summary.contains("training"))
    caption +=
        "The server may not see the columns. Each site with a table has their profile by site as a page of its own, "
        "columns.html, beside its labels.";
  return html::card("By site", html::table(table) + (classes.names.empty() ? "" : details), caption,
                    summary.contains("training"));
}

std::string label_cards(const io::Json& summary, const RowDigest& rows) {
  const ListedClasses classes(summary);
  return confusion_card(summary, classes.listed) +
         (classes.names.empty() ? value_card(rows) : class_card(summary, classes)) + learner_card(summary) +
         confidence_card(summary) + picture_card(classes, rows) + site_card(summary);
}

}  // namespace labelmesh::tools
