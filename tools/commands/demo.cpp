#include "tools/commands/commands.hpp"
#include "tools/launcher/closing.hpp"
#include "tools/sample/baselines.hpp"
#include "tools/sample/sample_set.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

constexpr auto demo_mark = "# Written by labelmesh demo, which overwrites it.\n";

void print_comparison(const config::Cluster& cluster) {
  const auto folder = cluster.file.parent_path();
  const TrialScore together = score_trial(folder);
  const TrialScore alone = score_alone(cluster);
  fmt::print("\nAccuracy on the rows that had no label:\n  {:<10} {:>9} {:>9}\n", "", "together", "alone");
  const auto row = [](const std::string& name, const Score& a, const Score& b) {
    fmt::print("  {:<10} {:8.1f}% {:8.1f}%\n", name, 100 * a.accuracy(), 100 * b.accuracy());
  };
  for (std::size_t site = 0; site < together.sites.size(); ++site)
    row(together.sites[site].site, together.sites[site], alone.sites[site]);
  row("all", together.total, alone.total);
}

void print_straggler(const config::Cluster& cluster, const io::Json& summary) {
  const config::Client& slow = cluster.clients.front();
  std::int64_t made_it = 0;
  std::istringstream events(io::read_file(cluster.job.output / "events.jsonl"));
  for (std::string line; std::getline(events, line);)
    for (const auto& reply : io::Json::parse(line).value("first", io::Json::array()))
      made_it += reply["node"] == slow.name;
  const std::int64_t rounds = summary["rounds"];
  fmt::print(
      "\n{} of the {} rounds ended without {}. Waiting for it would have taken at least {:.1f} s; they took {:.2f} "
      "s.\n",
      rounds - made_it, rounds, slow.name, double(rounds) * slow.delay.count(),
      summary["seconds"]["propagation"].get<double>());
}

}  // namespace

Action demo_command(CLI::App& command) {
  struct Options {
    std::filesystem::path folder = "demo";
    bool generated = false;
    actors::Launch launch;
  };
  auto options = std::make_shared<Options>();
  command.add_option("--folder", options->folder, "Where the sites' files and the results go")
      ->type_name("FOLDER")
      ->capture_default_str();
  command.add_flag("--generated", options->generated, "Use generated data even if Fashion-MNIST is installed");
  add_standing_options(command, options->launch);

  return [options] {
    const auto file = options->folder / "cluster.toml";
    const bool ours = exists(file) && io::read_file(file).find(demo_mark) != std::string::npos;
    if (!ours && exists(options->folder) && !(is_directory(options->folder) && is_empty(options->folder)))
      throw InputError("{} holds other files; name an empty folder with --folder", options->folder.string());
    const SampleSet set = options->generated ? generated_set() : installed_or_generated_set();
    const TrialOptions trial{.overwrite = true, .extra_tables = demo_mark, .client_lines = {"delay = \"250ms\"\n"}};
    const auto cluster = config::load_cluster(write_trial(options->folder, set.rows(), trial).cluster_file);
    fmt::print("{}: {} rows over {} sites, {} labels a class.\n{} holds each of its replies back for {} s.\n\n",
               set.title, with_commas(std::ssize(set.classes)), trial.sites, trial.labels, cluster.clients.front().name,
               cluster.clients.front().delay.count());
    if (options->launch.paused || options->launch.stay)
      fmt::print("Attach with: labelmesh monitor {}\n\n", printable(file.string()));
    std::fflush(stdout);
    std::optional<io::Json> last;
    const int status =
        launch_cluster(cluster, options->launch, [&](const config::Cluster& today, const io::Json& summary) {
          fmt::print("\n");
          print_closing(today, summary);
          print_straggler(today, summary);
          last = summary;
        });
    if (last) print_comparison(cluster);
    return status;
  };
}

}  // namespace labelmesh::tools
