#include <fmt/format.h>

#include "tools/report/html.hpp"
#include "tools/report/report.hpp"
#include "tools/report/summary_figures.hpp"

namespace labelmesh::tools {

std::string rate_cell(const io::Json& rate) {
  if (rate.is_null()) return "–";
  return fmt::format("{} <small>{:.0f}–{:.0f}</small>", html::percent(rate.at("value")),
                     100 * rate.at("low").get<double>(), 100 * rate.at("high").get<double>());
}

std::string confusion_card(const io::Json& summary, std::vector<std::size_t> listed_classes) {
  const io::Json counts = summary.value(io::Json::json_pointer("/estimate/confusion"), io::Json());
  if (counts.is_null()) return "";
  const bool is_cut = listed_classes.size() > html::palette_size;
  if (is_cut) listed_classes.resize(html::palette_size);
  const auto name = [&](std::size_t each, int columns) { return html::escaped(summary["classes"].at(each), columns); };
  std::vector<std::vector<std::string>> table{{"given \\ answered"}};
  for (const std::size_t given : listed_classes) {
    table[0].push_back(name(given, listed_classes.size() > 5 ? 4 : 12));
    double labels = 0;
    for (const double count : counts.at(given)) labels += count;
    table.push_back({name(given, 24)});
    for (const std::size_t chosen : listed_classes) {
      const double count = counts[given].at(chosen);
      table.back().push_back(
          count == 0 ? "<span class=count>·</span>"
                     : fmt::format(R"(<span class=count style="--fill:var(--{});--share:{:.0f}%">{}</span>)",
                                   given == chosen ? "accent" : "late", 12 + 43 * count / labels, count));
    }
  }
  return html::card("Held-out labels", html::table(table),
                    fmt::format("Each given label was hidden in turn, with those of its subject, and answered as any "
                                "other row. Counts off the diagonal are mistakes.{}",
                                is_cut ? " Only the largest classes are shown." : ""));
}

std::string learner_card(const io::Json& summary) {
  if (!summary.contains("estimate") || !summary.contains("learners")) return "";
  const io::Json& estimate = summary["estimate"];
  const bool is_accuracy = estimate.contains("accuracy");
  const char* merit = is_accuracy ? "accuracy" : "rms_error";
  const auto figure = [&](const io::Json& of, const char* key) {
    return of.contains(key) ? describe_merit(of[key], is_accuracy) : "–";
  };
  std::vector<std::vector<std::string>> table{{"learner", is_accuracy ? "accuracy" : "RMS error", "weight", ""}};
  for (const io::Json& learner : summary["learners"]) {
    const double weight = learner.at("weight");
    table.push_back({html::escaped(learner.at("name")), figure(learner, merit), html::percent(weight),
                     html::bar({{weight, "var(--accent)", html::percent(weight)}}, 1)});
  }
  table.push_back({"<b>the answers</b>", "<b>" + figure(estimate, merit) + "</b>", "", ""});
  table.push_back({is_accuracy ? "the commonest class" : "the mean", figure(estimate, "baseline"), "", ""});
  return html::card("Learners", html::table(table),
                    summary["learners"].size() > 1
                        ? "What each would get alone on the held-out labels, and its weight in the answers."
                        : "The graph answered alone: the other learners were not allowed, had too few labels, or "
                          "could not help.");
}

}  // namespace labelmesh::tools
