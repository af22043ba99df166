#include "tools/launcher/closing.hpp"

#include "tools/report/summary_figures.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

void print_entry(std::string_view name, const std::string& value) {
  fmt::print("  {:<10} {}\n", name, printable(value));
}

/// The notes, and where the results are. Each site has `file` in its folder.
void print_ending(const config::Cluster& cluster, const io::Json& summary, const char* name, const char* file,
                  const char* remark) {
  for (const auto& note : summary.value("notes", io::Json::array())) print_entry("note", note);
  const auto& output = cluster.job.output;
  print_entry(name, fmt::format("{} at each site, {}", (output / "NAME" / file).string(), remark));
  if (exists(output / "report.html")) print_entry("report", (output / "report.html").string());
  print_entry("summary", (output / "summary.json").string());
  std::fflush(stdout);
}

std::string labels_of_training(const config::Train& train, const io::Json& summary) {
  std::string given = with_commas(sum_over_sites(summary, "given")) + " given";
  const std::int64_t propagated = sum_over_sites(summary, "propagated");
  if (propagated > 0)
    return fmt::format("{}, and {} that labelmesh run propagated, weighted by confidence", given,
                       with_commas(propagated));
  if (train.takes_propagated() && sum_over_sites(summary, "given") < sum_over_sites(summary, "rows"))
    return given + "; to learn from the other rows too, start with labelmesh run";
  return given;
}

std::string estimate_of_training(const config::Cluster& cluster, const io::Json& summary) {
  if (summary.contains("estimate")) {
    const auto [is_accuracy, value, interval, basis] = describe_estimate(summary["estimate"]);
    return fmt::format("{}{} ({}), from {}", is_accuracy ? "" : "RMS error ", is_accuracy ? value + " right" : value,
                       interval, basis);
  }
  const std::string calibration = summary["training"].value("calibration", "");
  const char* cause = calibration == "interrupted"                       ? "validation was cut short"
                      : cluster.train.model == config::ModelKind::laprls ? "D-LapRLS is not cross-validated"
                      : sum_over_sites(summary, "propagated") > 0        ? "the propagated labels carry every given one"
                                                                  : "the sites have too few labels to hold some out";
  return fmt::format("none, as {}; confidence {}", cause,
                     calibration == "propagated" ? "follows that of labelmesh run" : "is not calibrated");
}

}  // namespace

void print_closing(const config::Cluster& cluster, const io::Json& summary) {
  fmt::print("Labelled {}{} at {} from {} in {:.2f} s.\n", about(summary),
             counted(sum_over_sites(summary, "propagated"), "row"), counted(std::ssize(summary["sites"]), "site"),
             counted(sum_over_sites(summary, "given"), "given label"), summary["seconds"]["total"].get<double>());
  const io::Json& coding = summary["coding"];
  if (summary["rounds"] > 0)
    print_entry("rounds", fmt::format("{}, each ended by {} of {} replies ({}); {}", summary["rounds"].get<int>(),
                                      coding["k"].get<int>(), coding["n"].get<int>(),
                                      coding["scheme"].get<std::string>(), counted(summary["restarts"], "restart")));
  if (summary.contains("estimate")) {
    const auto [is_accuracy, value, interval, basis] = describe_estimate(summary["estimate"]);
    print_entry("estimate", fmt::format("{} ({}), from {}", is_accuracy ? value + " right" : "RMS error " + value,
                                        interval, basis));
  }
  if (summary.contains("changed"))
    print_entry("changed", about(summary) + counted(summary["changed"], "label") + " since the last run");
  if (const std::int64_t unreached = sum_over_sites(summary, "unreached"); unreached > 0)
    print_entry("unreached", about(summary) + counted(unreached, "row") +
                                 " far from every label; label some of them, or raise graph.neighbours");
  print_ending(cluster, summary, "labels", "labels.csv", "with review.csv beside it");
}

void print_training(const config::Cluster& cluster, const io::Json& summary) {
  const io::Json& training = summary["training"];
  fmt::print("Trained {} weights ({}) at {} in {:.2f} s.\n", with_commas(training["weights"]),
             name_of(cluster.train.model, config::model_names), counted(std::ssize(summary["sites"]), "site"),
             summary["seconds"]["total"].get<double>());
  print_entry("labels", labels_of_training(cluster.train, summary));
  print_entry("rounds", fmt::format("{}; back-offs {}, restarts {}", summary["rounds"].get<int>(),
                                    training.value("back_offs", 0), summary["restarts"].get<int>()));
  print_entry("estimate", estimate_of_training(cluster, summary));
  if (training.contains("test_error")) {
    const double error = training["test_error"];
    print_entry("test", cluster.job.task == config::Task::regression ? fmt::format("mean squared error {:.4g}", error)
                                                                     : fmt::format("{:.1f}% right", 100 * (1 - error)));
  }
  print_ending(cluster, summary, "model", "model.json", "for labelmesh predict");
}

}  // namespace labelmesh::tools
