#include "tools/launcher/closing.hpp"

#include "tools/terminal.hpp"

namespace labelmesh::tools {

void print_closing(const config::Cluster& cluster, const io::Json& summary) {
  const auto total = [&](const char* key) {
    std::int64_t sum = 0;
    for (const auto& site : summary["sites"]) sum += site[key].get<std::int64_t>();
    return sum;
  };
  const auto count = [](std::int64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
  };
  std::string text = fmt::format("Labelled {} at {} from {} in {:.2f} s.\n", count(total("propagated"), "row"),
                                 count(std::ssize(summary["sites"]), "site"), count(total("given"), "given label"),
                                 summary["seconds"]["total"].get<double>());
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<10} {}\n", name, value);
  };

  const io::Json& coding = summary["coding"];
  if (summary["rounds"] > 0)
    line("rounds", fmt::format("{}, each ended by {} of {} replies ({}); {}", summary["rounds"].get<int>(),
                               coding["k"].get<int>(), coding["n"].get<int>(), coding["scheme"].get<std::string>(),
                               count(summary["restarts"], "restart")));
  if (summary.contains("estimate")) {
    const io::Json& estimate = summary["estimate"];
    const auto shown = [&](const char* key) {
      const double value = estimate[key];
      return estimate.contains("accuracy") ? fmt::format("{:.1f}%", 100 * value) : fmt::format("{:.3g}", value);
    };
    line("estimate",
         fmt::format("{} ({} to {}), from {}",
                     estimate.contains("accuracy") ? shown("accuracy") + " right" : "RMS error " + shown("rms_error"),
                     shown("low"), shown("high"), count(estimate["held_out"], "held-out label")));
  }
  if (total("unreached") > 0)
    line("unreached", fmt::format("{} far from every label; label some of them, or raise graph.neighbours",
                                  count(total("unreached"), "row")));
  for (const auto& note : summary.value("notes", io::Json::array())) line("note", note);
  const auto& output = cluster.job.output;
  line("labels", (output / "NAME" / "labels.csv").string() + " at each site, with review.csv beside it");
  if (exists(output / "report.html")) line("report", (output / "report.html").string());
  line("summary", (output / "summary.json").string());
  fmt::print("{}", printable(text));
  std::fflush(stdout);
}

}  // namespace labelmesh::tools
