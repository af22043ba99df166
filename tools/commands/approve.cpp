#include <iostream>

#include <fmt/ranges.h>
#include <unistd.h>

#include "io/stewardship/consent.hpp"
#include "tools/commands/site_options.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

std::string describe_request(const io::ApprovalRequest& request, const SiteOptions& site) {
  std::string text = fmt::format("{} asks {} to take part in \"{}\".\n", request.started_by, site.name, request.job);
  const auto entry = [&](const char* name, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<12} {}\n", name, value);
  };
  entry("other sites", fmt::format("{}", fmt::join(request.exposure.sites, ", ")));
  entry("workers", fmt::format("{}", fmt::join(request.exposure.workers, ", ")));
  entry("min_group", std::to_string(request.exposure.min_group));
  for (const std::string& change : request.changes) entry("new", change);
  if (request.release.empty()) return text;
  entry("release", fmt::format("{}: it {}", request.release, request.holds));
  entry("to read it", fmt::format("labelmesh release {} {} --output release", site.file.string(), site.name));
  return text;
}

bool steward_agrees() {
  fmt::print("Approve? [y/N] ");
  std::fflush(stdout);
  std::string answer;
  std::getline(std::cin, answer);
  return answer == "y" || answer == "Y" || answer == "yes";
}

}  // namespace

Action approve_command(CLI::App& command) {
  struct Options : SiteOptions {
    bool yes = false;
    bool deny = false;
  };
  auto options = std::make_shared<Options>();
  options->add_to(command);
  auto* yes = command.add_flag("--yes", options->yes, "Approve without asking");
  command.add_flag("--deny", options->deny, "Decline, which ends a job that waits")->excludes(yes);

  return [options] {
    const auto cluster = config::load_cluster(options->file);
    const io::ConsentStore consent(cluster, options->site_in(cluster));
    const auto request = consent.pending();
    if (!request) {
      fmt::print("Nothing waits for approval at {}.\n", printable(options->name));
      return options->yes || options->deny ? 1 : 0;
    }
    fmt::print("{}", printable(describe_request(*request, *options)));
    if (options->deny) {
      consent.withdraw();
      fmt::print("Declined.\n");
    } else if (options->yes || (isatty(STDIN_FILENO) && steward_agrees())) {
      consent.approve(*request);
      fmt::print("Approved.{}\n", request->release.empty() ? " The job can be started again." : "");
    } else {
      fmt::print("It still waits. Approve it with --yes, or decline it with --deny.\n");
    }
    return 0;
  };
}

}  // namespace labelmesh::tools
