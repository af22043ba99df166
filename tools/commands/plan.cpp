#include "pipeline/job.hpp"
#include "tools/commands/commands.hpp"
#include "tools/launcher/launcher.hpp"

namespace labelmesh::tools {
namespace {

void print_ranks(const io::Json& ranks) {
  fmt::print("Rank: how well distances survive completion, on a sample at each site\n");
  fmt::print("  {:>5} {:>7} {:>7} {:>17}\n", "rank", "rho", "gamma", "neighbour recall");
  for (const auto& point : ranks["curve"])
    fmt::print("  {:5} {:7.3f} {:7.3f} {:17.3f}{}\n", point["rank"].get<int>(), point["rho"].get<double>(),
               point["gamma"].get<double>(), point["recall"].get<double>(),
               point["rank"] == ranks["recommended"] ? "  <- auto" : "");
}

void print_round_trips(const io::Json& plan) {
  const io::Json& trips = plan["round_trips"];
  const auto milliseconds = [](const io::Json& seconds) { return 1000 * seconds.get<double>(); };
  fmt::print("\nRound trips: {} to {} clients\n", trips["seconds"].size(), plan["coding"]["n"].get<int>());
  fmt::print("  route  {:.2f} ms there and back, {:.0f} MB/s\n", milliseconds(plan["route"]["latency_seconds"]),
             plan["route"]["bytes_per_second"].get<double>() / 1e6);
  fmt::print("  fit    shift {:.2f} ms, mean excess {:.2f} ms, mu {:.2f}\n", milliseconds(trips["shift_seconds"]),
             milliseconds(trips["excess_seconds"]), trips["mu"].get<double>());
  fmt::print("  k*     {} (k*/n = {:.3f}), if only task times counted\n", trips["k_star"].get<int>(),
             trips["rate"].get<double>());
}

void print_options(const io::Json& plan) {
  fmt::print("\nExpected times, with traffic\n  {:<12} {:>3} {:>10} {:>11} {:>22}\n", "scheme", "k", "round, ms",
             "round, MB", fmt::format("shares + {} rounds, s", plan["assumed_rounds"].get<int>()));
  for (const auto& option : plan["options"])
    fmt::print("  {:<12} {:3} {:10.2f} {:11.2f} {:22.3f}{}\n", option["scheme"].get<std::string>(),
               option["k"].get<int>(), 1000 * option["round_seconds"].get<double>(),
               option["round_bytes"].get<double>() / 1e6, option["total_seconds"].get<double>(),
               option == plan["fastest"] ? "  <- best" : "");
}

void print_recommendation(const io::Json& plan) {
  const std::string scheme = plan["fastest"]["scheme"];
  fmt::print("\nRecommended:\n  [completion]\n  rank = {}\n  [coding]\n  scheme = \"{}\"\n",
             plan["ranks"]["recommended"].get<int>(), scheme);
  if (scheme == "mds" || scheme == "replication") fmt::print("  k = {}\n", plan["fastest"]["k"].get<int>());
  if (scheme == "mds" || !plan.contains("coding")) return;
  if (scheme == "local") fmt::print("No scheme is clearly faster than the server alone.\n");
  if (scheme == "uncoded")
    fmt::print("No client straggled enough for a code to pay, but one that does will hold up every round.\n");
  fmt::print("Under scheme = \"mds\", the best is k = {}.\n", plan["coding"]["k"].get<int>());
}

}  // namespace

Action plan_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  add_cluster_file(command, options->file);
  command.add_flag("--json", options->json, "Print the plan as JSON");
  return [options] {
    const auto cluster = config::load_cluster(options->file);
    pipeline::check_job(cluster);
    return launch_cluster(cluster, {.job = actors::JobKind::plan}, [&](const config::Cluster&, const io::Json& plan) {
      if (options->json) return fmt::print("{}\n", io::to_text(plan, 2));
      print_ranks(plan["ranks"]);
      if (plan.contains("round_trips")) print_round_trips(plan);
      print_options(plan);
      print_recommendation(plan);
    });
  };
}

}  // namespace labelmesh::tools
