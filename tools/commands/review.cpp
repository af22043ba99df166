#include "tools/commands/site_options.hpp"
#include "tools/review/web_server.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

Action review_command(CLI::App& command) {
  struct Options : SiteOptions {
    int port = 0;
  };
  auto options = std::make_shared<Options>();
  options->add_to(command);
  command.add_option("--port", options->port, "On loopback; by default any free one")
      ->check(CLI::Range(0, 65535).description(""));

  return [options] {
    const auto cluster = config::load_cluster(options->file);
    const config::Client& site = options->site_in(cluster);
    io::require_writable(absolute(cluster.answers_file(site)).parent_path(), "answers in the [[client]] table");
    ReviewDesk desk(cluster, site);
    serve_review(desk, options->port, [&](const std::string& address) {
      fmt::print("Open {}\nAnswers go to {} as they are given. Ctrl-C ends the page.\n", address,
                 printable(cluster.answers_file(site).string()));
      std::fflush(stdout);
    });
    return 1;
  };
}

}  // namespace labelmesh::tools
