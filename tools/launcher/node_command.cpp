#include "tools/launcher/node_command.hpp"

#include <algorithm>

#include "actors/transport/tls.hpp"
#include "tools/commands/program.hpp"
#include "tools/launcher/remote.hpp"

namespace labelmesh::tools {

Process::Command command_for_node(const config::Cluster& cluster, const config::Client& node,
                                  const actors::Launch& launch, const config::Address& listen) {
  // Read once: the link changes when the file is replaced during a run.
  static const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const std::string file = cluster.file.string().starts_with('-') ? "." / cluster.file : cluster.file;
  const auto neighbours = std::ranges::count(cluster.clients, node.host, &config::Client::host);
  Process::Command command{program, {program, "node", file, node.name}};
  command.environment = {{"LABELMESH_JOB", actors::job_names.at(static_cast<std::size_t>(launch.job))},
                         {"LABELMESH_RUN", launch.run},
                         {"LABELMESH_LAST_STATUS", std::to_string(launch.last_status)},
                         {"LABELMESH_STARTED_BY", launch.starter()},
                         {"LABELMESH_RESTARTS", std::to_string(launch.restarts)},
                         {"LABELMESH_NEIGHBOURS", std::to_string(std::max<std::int64_t>(1, neighbours))},
                         {"LABELMESH_PAUSED", launch.paused ? "true" : "false"},
                         {"LABELMESH_STAY", launch.stay ? "true" : "false"}};
  if (node.name == config::server_name) command.environment.emplace_back("LABELMESH_SERVER", to_string(listen));
  if (is_remote(node)) return remote_command(cluster, node, "node", command.environment);
  // The launcher may have the site key in its memory, so the server and the workers must start afresh.
  if (node.is_site()) {
    actors::load_tls_algorithms();
    command.main = run_program;
  }
  return command;
}

}  // namespace labelmesh::tools
