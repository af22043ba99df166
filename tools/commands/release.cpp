#include "io/release/release_files.hpp"
#include "tools/commands/site_options.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

constexpr auto risk_of_regrouping =
    "Whoever has seen an earlier release can subtract its means from the new ones, and so recover whole rows";

}  // namespace

Action release_command(CLI::App& command) {
  struct Options : SiteOptions {
    std::filesystem::path output;
    io::Consent consent = io::Consent::usual;
  };
  auto options = std::make_shared<Options>();
  options->add_to(command);
  command.add_option("--output", options->output, "Where groups.csv, columns.csv and members.csv go")
      ->required()
      ->type_name("FOLDER");
  auto* accept = command.add_flag_callback(
      "--accept", [options] { options->consent = io::Consent::accept; },
      "Go on although much has changed. Groups that still hold are kept, and no known row is released again");
  command
      .add_flag_callback(
          "--regroup", [options] { options->consent = io::Consent::regroup; },
          fmt::format("Forget the stored groups, and group all rows anew. {}", risk_of_regrouping))
      ->excludes(accept);

  return [options] {
    const auto cluster = config::load_cluster(options->file);
    const config::Client& client = options->site_in(cluster);
    const io::SiteData data(client, cluster);
    const io::SiteRelease made = io::make_release(data, client, cluster, options->consent);
    io::write_release(options->output, made, data, cluster.data);
    std::string text =
        fmt::format("{} {}.\nThe hash of this release is {}.\n", client.name, describe(made), hash_of(*made.release));
    const auto entry = [&](const char* file, const char* meaning) {
      text += fmt::format("  {}: {}\n", (options->output / file).string(), meaning);
    };
    entry("groups.csv", "what may leave the site");
    entry("columns.csv", "what it says of its columns");
    entry("members.csv", "each row's group, which stays here");
    if (!made.release->of_rows)
      text += fmt::format("Later releases keep these groups. Keep {}, and back it up.\n",
                          cluster.groups_file(client).string());
    if (!made.release->of_rows && options->consent == io::Consent::regroup)
      text += fmt::format("The rows were grouped anew. {}.\n", risk_of_regrouping);
    fmt::print("{}", printable(text));
    return 0;
  };
}

}  // namespace labelmesh::tools
