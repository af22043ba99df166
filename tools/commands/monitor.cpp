#include <clocale>
#include <iostream>
#include <thread>

#include <unistd.h>

#include "tools/commands/commands.hpp"
#include "tools/console/prompt.hpp"

namespace labelmesh::tools {
namespace {

/// A run that has only just been started may still be writing its kits.
io::Kit await_console_kit(const config::Cluster& cluster, Seconds patience) {
  for (const auto deadline = now() + patience;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    try {
      return io::load_kit(cluster, io::console_name);
    } catch (const InputError&) {
      if (now() <= deadline) continue;
      if (exists(cluster.kits)) throw;
      throw InputError(
          "{} is missing, so this cluster has not run here; start it with `labelmesh run {} --stay`, or copy the kit "
          "named console from its host into that folder",
          cluster.kits.string(), cluster.file.string());
    }
  }
}

/// A script ends at its first failure, with that command's exit status.
int run_console(ConsoleSession& session, const std::vector<std::string>& commands) {
  int status = 0;
  const auto goes_on = [&] { return status == 0 && !session.has_quit(); };
  if (!commands.empty()) {
    for (const std::string& command : commands)
      if (goes_on()) status = session.execute(command);
  } else if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
    if (session.execute("status") == 2) return 2;
    ConsoleSession::print({"", {"Type help for the commands, or top for a live view. Tab completes.", Tone::faint}});
    status = converse(session);
  } else {
    for (std::string command; goes_on() && std::getline(std::cin, command);) status = session.execute(command);
  }
  return status;
}

}  // namespace

Action monitor_command(CLI::App& command) {
  struct Options {
    std::filesystem::path file;
    std::vector<std::string> commands;
    std::optional<config::Address> server;
    double patience = ConsoleOptions().patience.count();
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  add_cluster_file(command, options->file);
  command.add_option("-c,--command", options->commands, "Run this command and leave; -c help lists them")
      ->allow_extra_args(false);
  command.add_flag("--json", options->json, "Print each answer as one line of JSON");
  command.add_option("--timeout", options->patience, "Seconds to wait for the server")
      ->check(CLI::Range(0.1, 86400.0).description(""))
      ->capture_default_str();
  add_server_address(command, options->server);

  return [options]() -> int {
    auto cluster = config::load_cluster(options->file);
    if (options->server) cluster.server.address = *options->server;
    std::setlocale(LC_CTYPE, "C.UTF-8");
    const Seconds patience(options->patience);
    static auto* const line = new actors::ConsoleLine(cluster, await_console_kit(cluster, patience));
    ConsoleSession session(*line, {options->json, patience});
    const int status = run_console(session, options->commands);
    // The line's threads still run, so nothing may be destroyed under them.
    std::fflush(nullptr);
    std::_Exit(status);
  };
}

}  // namespace labelmesh::tools
