#include "actors/training/setup.hpp"
#include "tools/commands/commands.hpp"
#include "tools/launcher/launcher.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

void print_training(const config::Cluster& cluster, const io::Json& summary) {
  std::int64_t given = 0;
  std::int64_t propagated = 0;
  for (const auto& site : summary["sites"]) {
    given += site["given"].get<std::int64_t>();
    propagated += site["propagated"].get<std::int64_t>();
  }
  const io::Json& training = summary["training"];
  const auto sites = summary["sites"].size();
  std::string text = fmt::format("Trained {} weights ({}) at {} site{} in {:.2f} s.\n",
                                 with_commas(training["weights"]), training["model"].get<std::string>(), sites,
                                 sites == 1 ? "" : "s", summary["seconds"]["total"].get<double>());
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<10} {}\n", name, value);
  };
  line("labels", propagated == 0 ? fmt::format("{} given", with_commas(given))
                                 : fmt::format("{} given, and {} that labelmesh run propagated, weighted by confidence",
                                               with_commas(given), with_commas(propagated)));
  line("rounds", fmt::format("{}; back-offs {}, restarts {}", summary["rounds"].get<int>(),
                             training.value("back_offs", 0), summary["restarts"].get<int>()));
  if (training.contains("test_error")) {
    const double error = training["test_error"];
    line("test", cluster.job.task == config::Task::regression ? fmt::format("mean squared error {:.4g}", error)
                                                              : fmt::format("{:.1f}% right", 100 * (1 - error)));
  }
  for (const auto& note : summary["notes"]) line("note", note);
  line("model", (cluster.job.output / "NAME" / "model.json").string() + " at each site, for labelmesh predict");
  if (exists(cluster.job.output / "report.html")) line("report", (cluster.job.output / "report.html").string());
  line("summary", (cluster.job.output / "summary.json").string());
  fmt::print("{}", printable(text));
  std::fflush(stdout);
}

}  // namespace

Action train_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    actors::Launch launch{.job = actors::JobKind::train};
  };
  auto options = std::make_shared<Options>();
  add_cluster_file(command, options->file);
  command.add_flag("--paused", options->launch.paused, "Wait until a console resumes the job");
  return [options] {
    const auto cluster = config::load_cluster(options->file);
    actors::check_training(cluster);
    return launch_cluster(cluster, options->launch, [&](const io::Json& summary) { print_training(cluster, summary); });
  };
}

}  // namespace labelmesh::tools
