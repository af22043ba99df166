#include <nlohmann/json.hpp>

#include "tools/commands/commands.hpp"
#include "tools/sample/baselines.hpp"

namespace labelmesh::tools {
namespace {

nlohmann::json score_as_json(const Score& score, bool regression) {
  return {{"rows", score.rows},
          {"unreached", score.unreached},
          {regression ? "rms_error" : "accuracy", regression ? score.rms_error() : score.accuracy()}};
}

std::string score_as_text(const Score& score, bool regression) {
  if (score.rows == 0) return "no hidden labels";
  const auto figure = regression ? fmt::format("root mean squared error {:.4g}", score.rms_error())
                                 : fmt::format("{:.1f}% right", 100 * score.accuracy());
  return fmt::format("{} on {} rows without a label{}", figure, score.rows,
                     score.unreached > 0 ? fmt::format(", {} of them unreached", score.unreached) : "");
}

nlohmann::json trial_as_json(const TrialScore& score) {
  const bool regression = score.task == config::Task::regression;
  auto json = score_as_json(score.total, regression);
  for (const auto& site : score.sites) json["sites"][site.site] = score_as_json(site, regression);
  return json;
}

void print_trial(const TrialScore& score) {
  const bool regression = score.task == config::Task::regression;
  for (const auto& site : score.sites) fmt::print("{:<12} {}\n", site.site, score_as_text(site, regression));
  fmt::print("{:<12} {}\n", "all sites", score_as_text(score.total, regression));
}

}  // namespace

Action score_command(CLI::App& command) {
  struct Options {
    std::filesystem::path folder;
    bool json = false;
    bool alone = false;
    bool pooled = false;
    bool baselines = false;
  };
  auto options = std::make_shared<Options>();
  command.add_option("FOLDER", options->folder, "A trial that split wrote, after its run")->required()->type_name("");
  command.add_flag("--alone", options->alone, "Also label each site's rows from its own labels only");
  command.add_flag("--pooled", options->pooled, "Also label all rows in one place, by their exact distances");
  command.add_flag("--baselines", options->baselines, "Both --alone and --pooled");
  command.add_flag("--json", options->json, "Print for scripts");

  return [options] {
    const TrialScore score = score_trial(options->folder);
    auto json = trial_as_json(score);
    if (!options->json) print_trial(score);
    const auto compare = [&](const char* key, const char* title, TrialScore (*baseline)(const config::Cluster&)) {
      std::fflush(stdout);
      const TrialScore other = baseline(config::load_cluster(options->folder / "cluster.toml"));
      json[key] = trial_as_json(other);
      if (options->json) return;
      fmt::print("\n{}:\n", title);
      print_trial(other);
    };
    if (options->alone || options->baselines) compare("alone", "Each site alone", score_alone);
    if (options->pooled || options->baselines) compare("pooled", "All rows pooled", score_pooled);
    if (options->json) fmt::print("{}\n", json.dump(2));
    return 0;
  };
}

}  // namespace labelmesh::tools
