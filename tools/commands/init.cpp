#include "io/files.hpp"
#include "tools/commands/data_options.hpp"

namespace labelmesh::tools {

Action init_command(CLI::App& command) {
  struct Options {
    std::vector<std::filesystem::path> files;
    Stated stated;
    bool force = false;
  };
  auto options = std::make_shared<Options>();
  command.add_option("FILE", options->files, "Each site's table or array")->required()->type_name("");
  add_data_options(command, options->stated);
  command.add_flag("--force", options->force, "Replace cluster.toml");

  return [options] {
    const std::string file = "cluster.toml";
    if (!options->force && exists(std::filesystem::symlink_status(file)))
      throw InputError("{} is here already; move it away, or replace it with --force", file);
    const Proposal proposal = propose_cluster(options->files, options->stated);
    const std::string text = proposal.draft.text();
    config::parse_cluster(text, file);  // refuses what a run would, such as too many sites
    io::write_file(file, text);
    for (const auto& note : proposal.draft.notes) fmt::print("{}\n", note);
    std::fflush(stdout);
    if (!proposal.obstacle.empty()) throw InputError("wrote {}, but a run would stop: {}", file, proposal.obstacle);
    fmt::print("\nWrote {0}. Next: labelmesh run {0}\n", file);
    return 0;
  };
}

}  // namespace labelmesh::tools
