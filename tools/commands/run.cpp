#include "pipeline/job.hpp"
#include "tools/commands/commands.hpp"
#include "tools/launcher/closing.hpp"

namespace labelmesh::tools {

Action run_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    actors::Launch launch;
  };
  auto options = std::make_shared<Options>();
  add_cluster_file(command, options->file);
  add_standing_options(command, options->launch);
  return [options] {
    const auto cluster = config::load_cluster(options->file);
    pipeline::check_job(cluster);
    return launch_cluster(cluster, options->launch, print_closing);
  };
}

}  // namespace labelmesh::tools
