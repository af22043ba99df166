#include "tools/review/page.hpp"

#include <fmt/chrono.h>
#include <kainjow/mustache.hpp>

#include "io/journal.hpp"
#include "tools/report/html.hpp"
#include "tools/report/summary_figures.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools::review {
namespace {

using kainjow::mustache::data;
using kainjow::mustache::list;
using kainjow::mustache::mustache;
using kainjow::mustache::object;

/// Without those that keep, refresh, skip and undo.
constexpr std::string_view class_keys = "1234567890abcdefghijlmnopqtvwxyz";
constexpr std::size_t runs_in_chart = 40;
constexpr std::size_t runs_in_table = 4;

/// A class whose name is a digit has that key, and the others take the free keys in their order, while those last.
list class_buttons(const std::vector<std::string>& classes, const std::string& suggested) {
  const auto is_digit = [](const std::string& name) { return name.size() == 1 && name[0] >= '0' && name[0] <= '9'; };
  std::string_view free = class_keys.substr(std::ranges::any_of(classes, is_digit) ? 10 : 0);
  list buttons;
  for (const std::string& name : classes) {
    const std::string key(is_digit(name) ? name : free.substr(0, 1));
    if (!is_digit(name)) free.remove_prefix(key.size());
    buttons.emplace_back(
        object{{"name", name}, {"key", key}, {"has_key", !key.empty()}, {"is_suggested", name == suggested}});
  }
  return buttons;
}

void add_rows(const ReviewDesk& desk, RowId row, data& view) {
  const RowDisplay& display = desk.display();
  const auto& pictures = display.pictures();
  std::vector<RowId> rows = display.similar(row, pictures ? 6 : 3);
  list similar;
  for (const RowId other : rows)
    similar.emplace_back(object{{"id", desk.data().id(other)},
                                {"label", *desk.data().labels().of_row(other)},
                                {"pixels", pictures ? display.pixels(other) : ""}});
  view.set("similar", similar);
  view.set("has_similar", !similar.empty());
  if (pictures)
    return view.set("picture", object{{"width", std::to_string(pictures->width)},
                                      {"height", std::to_string(pictures->height)},
                                      {"pixels", display.pixels(row)}});
  rows.insert(rows.begin(), row);
  std::vector<list> cells(display.headings().size());
  for (const RowId each : rows) {
    const std::vector<std::string> texts = display.cells(each);
    for (std::size_t j = 0; j < texts.size(); ++j) cells[j].emplace_back(object{{"text", texts[j]}});
  }
  list columns;
  for (std::size_t j = 0; j < cells.size(); ++j)
    columns.emplace_back(object{{"name", display.headings()[j]}, {"cells", cells[j]}});
  view.set("columns", columns);
  if (display.hidden_columns() > 0) view.set("hidden", counted(display.hidden_columns(), "further column"));
}

double merit_of(const io::Json& estimate) {
  return estimate.at(estimate.contains("accuracy") ? "accuracy" : "rms_error");
}

/// The estimates as a line in the band of their intervals, in a box of 100 by 40.
data chart_of(std::span<const io::Json> estimates) {
  double low = INFINITY;
  double high = -low;
  for (const io::Json& each : estimates) {
    low = std::min(low, each.at("low").get<double>());
    high = std::max(high, each.at("high").get<double>());
  }
  const auto point = [&](std::size_t run, double value) {
    return fmt::format("{:.1f},{:.1f} ", 100 * double(run) / double(estimates.size() - 1),
                       high > low ? 40 * (high - value) / (high - low) : 20);
  };
  std::string line;
  std::string band;
  for (std::size_t run = 0; run < estimates.size(); ++run) {
    line += point(run, merit_of(estimates[run]));
    band.insert(0, point(run, estimates[run].at("low"))).append(point(run, estimates[run].at("high")));
  }
  const bool is_accuracy = estimates.back().contains("accuracy");
  return object{{"line", line},
                {"band", band},
                {"top", describe_merit(high, is_accuracy)},
                {"bottom", describe_merit(low, is_accuracy)}};
}

void add_history(const std::filesystem::path& file, data& view) {
  std::vector<io::Json> estimates;
  list runs;
  io::read_records(file, [&](const io::Json& run) {
    if (runs.size() == runs_in_table) runs.pop_back();
    const bool estimated = run.contains("estimate");
    if (estimated) {
      const io::Json& estimate = run["estimate"];
      estimates.push_back({{estimate.contains("accuracy") ? "accuracy" : "rms_error", merit_of(estimate)},
                           {"low", estimate.at("low").get<double>()},
                           {"high", estimate.at("high").get<double>()},
                           {"held_out", io::whole_number_in(estimate.at("held_out"))}});
    }
    runs.insert(
        runs.begin(),
        object{{"time", fmt::format("{:%d %b %R}",
                                    fmt::localtime(std::time_t(std::clamp(run.at("time").get<double>(), 0.0, 1e11))))},
               {"given", with_commas(io::whole_number_in(run.at("given")))},
               {"merit", estimated ? describe_estimate(estimates.back()).value : "–"},
               {"changed", run.contains("changed") ? with_commas(io::whole_number_in(run["changed"])) : "–"}});
  });
  view.set("runs", runs);
  view.set("has_runs", !runs.empty());
  if (estimates.empty()) return;
  const auto [is_accuracy, value, interval, basis] = describe_estimate(estimates.back());
  view.set("estimate",
           object{{"is_accuracy", is_accuracy}, {"value", value}, {"interval", interval}, {"basis", basis}});
  if (estimates.size() > 1)
    view.set("chart", chart_of(std::span(estimates).last(std::min(estimates.size(), runs_in_chart))));
}

void add_changes(const ReviewDesk& desk, const io::LastResults& results, data& view) {
  list changes;
  for (const auto& [row, from] : results.changes)
    changes.emplace_back(
        object{{"id", desk.data().id(row)}, {"from", from}, {"to", io::found_label(results.rows, row)}});
  view.set("changed",
           object{{"count", counted(results.changed, "label")}, {"rows", changes}, {"any", !changes.empty()}});
}

}  // namespace

std::string frame(const std::string& site, const std::string& token) {
  return mustache(frame_template).render(object{{"site", site}, {"token", token}});
}

std::string question_part(const ReviewDesk& desk) {
  const ReviewDesk::Question& question = desk.question();
  data view = object{{"ticket", question.ticket}, {"can_undo", desk.can_undo()}, {"regression", desk.is_regression()}};
  if (const auto row = question.row) {
    const std::array reasons{"Its label would help most.",
                             "A spot check: it is drawn at random, to keep the estimate honest.",
                             "The other labels contradict the one that it was given."};
    view.set("row", object{{"id", desk.data().id(*row)}, {"reason", reasons.at(std::size_t(question.reason))}});
    view.set("classes", class_buttons(desk.classes(), question.suggested));
    if (const std::string* given = desk.data().labels().of_row(*row)) view.set("given", object{{"label", *given}});
    if (!question.suggested.empty())
      view.set("suggestion", object{{"label", question.suggested},
                                    {"probability", fmt::format("{:.3f}", question.probability)},
                                    {"percent", html::percent(question.probability)}});
    add_rows(desk, *row, view);
  }
  return mustache(question_template).render(view);
}

std::string progress_part(const ReviewDesk& desk) {
  data view = object{{"answers", counted(desk.answer_count(), "answer")},
                     {"is_current", desk.results_are_current()},
                     {"is_standing", desk.update_signal.is_heard()}};
  if (const Index homeless = desk.data().answers().homeless; homeless > 0) view.set("homeless", with_commas(homeless));
  add_history(desk.folder() / io::history_file_name, view);
  if (desk.results() && desk.results()->changed >= 0) add_changes(desk, *desk.results(), view);
  return mustache(progress_template).render(view);
}

}  // namespace labelmesh::tools::review
