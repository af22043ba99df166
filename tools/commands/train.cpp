#include "pipeline/training/setup.hpp"
#include "tools/commands/commands.hpp"
#include "tools/launcher/closing.hpp"

namespace labelmesh::tools {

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
    pipeline::check_training(cluster);
    return launch_cluster(cluster, options->launch, print_training);
  };
}

}  // namespace labelmesh::tools
