#include "tools/check/cluster_check.hpp"
#include "tools/check/visits.hpp"
#include "tools/commands/commands.hpp"

namespace labelmesh::tools {

Action check_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    std::string name;
    bool briefed = false;
  };
  auto options = std::make_shared<Options>();
  add_cluster_file(command, options->file);
  command.add_option("NAME", options->name, "Check only this node, here, against a running server")->type_name("");
  command.add_flag("--briefed", options->briefed)->group("");

  return [options] {
    actors::start_logging("check");
    if (options->briefed) {
      answer_visit(options->file, options->name);
      return 0;
    }
    const auto cluster = config::load_cluster(options->file);
    std::string name = options->name;
    if (name.empty() && io::is_kit(cluster.kits)) name = io::verify_kit(io::load_kit(cluster, name)).holder.name;
    if (name.empty() || name == config::server_name) return check_cluster(cluster);
    // A name that has no kit must be a client's, or it is a slip.
    if (name != io::console_name && !io::is_kit(cluster.kits) && !io::is_kit(cluster.kits / name)) cluster.client(name);
    return check_node(cluster, name);
  };
}

}  // namespace labelmesh::tools
