#include "io/stewardship/audit_log.hpp"
#include "tools/audit_story.hpp"
#include "tools/commands/site_options.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

Action audit_command(CLI::App& command) {
  struct Options : SiteOptions {
    bool in_full = false;
  };
  auto options = std::make_shared<Options>();
  options->add_to(command);
  command.add_flag("--all", options->in_full, "List every setting, and every message by itself");

  return [options] {
    const auto cluster = config::load_cluster(options->file);
    const auto file = cluster.job.output / options->site_in(cluster).name / io::AuditLog::file_name;
    if (!exists(file))
      throw InputError("{} is missing; run this on the site's host, after its first job", file.string());
    fmt::print("The audit log of {}, from {}\n{}", printable(options->name), printable(file.string()),
               audit_story(file, options->in_full));
    return 0;
  };
}

}  // namespace labelmesh::tools
