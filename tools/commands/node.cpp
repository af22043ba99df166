#include "tools/commands/commands.hpp"
#include "tools/launcher/lifeline.hpp"
#include "tools/launcher/node_process.hpp"
#include "tools/launcher/remote.hpp"

namespace labelmesh::tools {

Action node_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    std::string name;
    std::string job = "run";
    std::optional<config::Address> server;
    bool briefed = false;
    actors::Launch launch;
  };
  auto options = std::make_shared<Options>();
  add_cluster_file(command, options->file);
  command.add_option("NAME", options->name, "A client's name, or server")->required()->type_name("");
  command.add_option("--job", options->job, "What the cluster does")
      ->check(CLI::IsMember(actors::job_names))
      ->envname("LABELMESH_JOB")
      ->capture_default_str();
  add_server_address(command, options->server)->envname("LABELMESH_SERVER");
  add_standing_options(command, options->launch);
  command.add_flag("--wait", options->launch.waits, "As a client, wait for the server however long it is away");
  // The launcher sets these.
  command.add_flag("--briefed", options->briefed)->group("");
  command.add_option("--run", options->launch.run)->envname("LABELMESH_RUN")->group("");
  command.add_option("--started-by", options->launch.started_by)->envname("LABELMESH_STARTED_BY")->group("");
  command.add_option("--last-status", options->launch.last_status)->envname("LABELMESH_LAST_STATUS")->group("");
  command.add_option("--restarts", options->launch.restarts)->envname("LABELMESH_RESTARTS")->group("");
  command.add_option("--neighbours", options->launch.neighbours)
      ->envname("LABELMESH_NEIGHBOURS")
      ->check(CLI::PositiveNumber)
      ->group("");

  return [options]() -> int {
    Briefing known = options->briefed ? read_briefing(options->file) : Briefing{config::load_cluster(options->file)};
    config::Cluster& cluster = known.cluster;
    if (options->briefed) die_with_input();
    if (!options->launch.run.empty()) start_pulse(cluster.supervision, options->briefed);
    if (options->server) cluster.server.address = cluster.server.listen = *options->server;
    if (options->name != config::server_name) cluster.client(options->name);
    options->launch.job =
        actors::JobKind(std::ranges::find(actors::job_names, options->job) - actors::job_names.begin());
    // Nodes that all run on this host can make their own kits.
    const bool local = cluster.server.address.host == config::Address().host &&
                       std::ranges::all_of(cluster.clients, &std::string::empty, &config::Client::host);
    if (local && !options->briefed && !exists(cluster.kits / options->name / "kit.json") && !io::is_kit(cluster.kits))
      io::provision_if_needed(cluster);
    io::Kit kit = options->briefed ? known.kit : io::load_kit(cluster, options->name);
    actors::Node node(std::move(cluster), options->name, std::move(kit), options->launch);
    run_node(node);
  };
}

}  // namespace labelmesh::tools
