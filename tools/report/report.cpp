#include "tools/report/report.hpp"

#include <fmt/chrono.h>

#include "tools/console/page.hpp"
#include "tools/report/html.hpp"
#include "tools/report/summary_figures.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

std::string headline(const io::Json& summary) {
  const std::string sites = counted(std::ssize(summary.at("sites")), "site");
  if (summary.contains("training"))
    return fmt::format("A model trained on {} at {}", counted(sum_over_sites(summary, "rows"), "row"), sites);
  return fmt::format("{}{} labelled at {}, from {}", about(summary).empty() ? "" : "About ",
                     counted(sum_over_sites(summary, "propagated"), "row"), sites,
                     counted(sum_over_sites(summary, "given"), "given label"));
}

std::string key_figures(const io::Json& summary) {
  std::string markup;
  const auto figure = [&](const char* name, const std::string& value, const std::string& detail) {
    markup +=
        fmt::format("<div><dt>{}<dd>{}<small>{}</small></div>\n", name, html::escaped(value), html::escaped(detail));
  };
  if (summary.contains("estimate")) {
    const auto [is_accuracy, value, interval, basis] = describe_estimate(summary["estimate"]);
    figure(is_accuracy ? "Estimated accuracy" : "Estimated RMS error", value, interval + ", from " + basis);
  }
  if (summary.contains("training")) {
    const io::Json& training = summary["training"];
    figure("Model", training.value("model", ""), counted(training.value("weights", 0), "weight"));
    figure("Algorithm", training.value("algorithm", ""), "topology: " + training.value("topology", ""));
  } else {
    figure("Unreached rows", with_commas(sum_over_sites(summary, "unreached")),
           fmt::format("of {}; no label leads to them", with_commas(sum_over_sites(summary, "rows"))));
  }
  figure("Total time", brief_time(summary.at("seconds").at("total")), summary.value("status", ""));
  const io::Json coding = summary.value("coding", io::Json::object());
  figure("Rounds", with_commas(summary.value("rounds", 0)),
         coding.value("n", 0) == 0 ? ""
                                   : fmt::format("ended by {} of {} replies ({})", coding.value("k", 0),
                                                 coding.value("n", 0), coding.value("scheme", "")));
  figure("Restarts", with_commas(summary.value("restarts", 0)), "of actors and processes");
  return "<dl>" + markup + "</dl>\n";
}

std::string notes_card(const io::Json& summary) {
  std::string items;
  int left = 50;
  for (const auto& note : summary.value("notes", io::Json::array()))
    if (left-- > 0) items += "<li>" + html::escaped(note, 600);
  if (left < 0) items += fmt::format("<li>and {} more in summary.json", -left);
  return items.empty() ? "" : html::card("Notes", "<ul>" + items + "</ul>", "", true);
}

std::string settings_card(const ReportSource& source) {
  const bool trained = source.summary.contains("training");
  std::string items;
  for (const auto& [key, value] : source.settings) {
    const bool of_labelling =
        key.starts_with("completion.") || key.starts_with("coding.") || key.starts_with("propagation.");
    if (value.empty() || key.starts_with("client") || (trained ? of_labelling : key.starts_with("train."))) continue;
    items += fmt::format("<li><span>{}</span><bdi>{}</bdi>\n", html::escaped(key), html::escaped(value, 200));
  }
  return html::card("Settings", "<ul class=settings>" + items + "</ul>", "", true);
}

}  // namespace

std::string render_report(const ReportSource& source) {
  const io::Json& summary = source.summary;
  return fmt::format(
      R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>labelmesh: {0}</title>
<style>{1}</style>
<header><p>labelmesh report · {2:%F %R} UTC</p><h1>{0}</h1></header>
{3}<main>
{4}{5}{6}{7}{8}</main>
<footer>Written by labelmesh {9}. It holds no features and no ids.</footer>
</html>
)",
      headline(summary), html::style_sheet, fmt::gmtime(std::time_t(source.view.now)), key_figures(summary),
      notes_card(summary), source.rows ? label_cards(summary, *source.rows) : site_card(summary),
      speed_cards(summary, source.view), timeline_card(source.view), settings_card(source), LABELMESH_VERSION);
}

}  // namespace labelmesh::tools
