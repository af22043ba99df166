#include "io/release/profile_files.hpp"

#include <kainjow/mustache.hpp>

#include "io/data/csv_writer.hpp"
#include "io/files.hpp"
#include "io/release/comparison.hpp"

namespace labelmesh::io {
namespace {

namespace mustache = kainjow::mustache;

/// The page leaves the columns beyond this many lines to the table.
constexpr std::size_t most_profile_lines = 2000;

constexpr auto profile_page = R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>labelmesh: the columns by site</title>
<style>
:root{color-scheme:light dark;font:15px/1.45 system-ui,sans-serif}
body{max-width:1100px;margin:24px auto;padding:0 16px}
main{display:grid;gap:14px;grid-template-columns:repeat(auto-fill,minmax(min(100%,330px),1fr))}
section{border:1px solid #8884;border-radius:10px;padding:10px 14px}
h2{font-size:1rem;margin:0 0 6px;overflow-wrap:anywhere}
table{width:100%;table-layout:fixed;font-size:.9rem}
td{overflow-wrap:anywhere}td:last-child{text-align:right}
div{position:relative;height:10px;background:#8882;border-radius:5px}
i{position:absolute;height:100%;min-width:3px;background:#3b7dd8;border-radius:5px}
</style>
<h1>The columns by site</h1>
<p>Each bar reaches one deviation to either side of the site's mean. The figures come from the sites' releases. Only the
sites have this page.{{#more}} The further columns are in columns.csv.{{/more}}
<main>{{#columns}}<section><h2><bdi>{{name}}</bdi></h2><table>{{#sites}}
<tr><td><bdi>{{site}}</bdi>{{#mean}}<td><div><i style="left:{{left}}%;width:{{width}}%"></i></div>
<td>{{mean}} ± {{deviation}}{{/mean}}{{^mean}}<td><td>missing{{/mean}}{{/sites}}</table></section>
{{/columns}}</main>
</html>
)";

std::string figure_text(double value, double origin) {
  return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, origin == 0 ? 3 : 15);
}

mustache::data bars_of(const Schema& schema, Index column) {
  const double origin = schema.origin(column);
  double low = INFINITY;
  double high = -low;
  for (const auto& [site, figures] : schema.sites)
    if (const Spread spread = Spread::of(figures, column, origin, 1); spread.is_known()) {
      low = std::min(low, spread.mean - spread.deviation);
      high = std::max(high, spread.mean + spread.deviation);
    }
  const auto percent = [&](double length) {
    return fmt::format("{:.1f}", high > low ? 100 * length / (high - low) : 0);
  };
  mustache::list bars;
  for (const auto& [site, figures] : schema.sites) {
    const Spread spread = Spread::of(figures, column, origin, 1);
    mustache::data& bar = bars.emplace_back("site", site);
    if (!spread.is_known()) continue;
    bar.set("mean", figure_text(spread.mean, origin));
    bar.set("deviation", figure_text(spread.deviation, 0));
    bar.set("left", percent(spread.mean - spread.deviation - low));
    bar.set("width", percent(2 * spread.deviation));
  }
  return bars;
}

}  // namespace

void write_profiles(const std::filesystem::path& folder, const Schema& schema) {
  if (schema.sites.empty()) {
    for (const auto* name : {"columns.csv", "columns.html"}) remove(folder / name);
    return;
  }
  const std::vector<std::string> names = feature_names(schema);
  std::string table = "column,site,mean,deviation\n";
  mustache::list columns;
  for (Index j = 0; j < schema.features; ++j) {
    for (const auto& [site, figures] : schema.sites) {
      const double origin = schema.origin(j);
      const Spread spread = Spread::of(figures, j, origin, 1);
      append_csv_row(table, {names[j], site, figure_text(spread.mean, origin),
                             spread.is_known() ? figure_text(spread.deviation, origin) : ""});
    }
    if (j * schema.sites.size() < most_profile_lines)
      columns.emplace_back(mustache::object{{"name", names[j]}, {"sites", bars_of(schema, j)}});
  }
  write_file(folder / "columns.csv", table);
  write_file(folder / "columns.html",
             mustache::mustache(profile_page)
                 .render(mustache::object{{"columns", columns}, {"more", std::ssize(columns) < schema.features}}));
}

}  // namespace labelmesh::io
