#include <nlohmann/json.hpp>

#include "tools/commands/commands.hpp"
#include "tools/tables/trial.hpp"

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

}  // namespace

Action score_command(CLI::App& command) {
  struct Options {
    std::filesystem::path folder;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  command.add_option("FOLDER", options->folder, "A trial that split wrote, after its run")->required()->type_name("");
  command.add_flag("--json", options->json, "Print for scripts");

  return [options] {
    const TrialScore score = score_trial(options->folder);
    const bool regression = score.task == config::Task::regression;
    if (options->json) {
      auto json = score_as_json(score.total, regression);
      for (const auto& site : score.sites) json["sites"][site.site] = score_as_json(site, regression);
      fmt::print("{}\n", json.dump(2));
      return 0;
    }
    for (const auto& site : score.sites) fmt::print("{:<12} {}\n", site.site, score_as_text(site, regression));
    fmt::print("{:<12} {}\n", "all sites", score_as_text(score.total, regression));
    return 0;
  };
}

}  // namespace labelmesh::tools
