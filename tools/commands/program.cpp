#include "tools/commands/program.hpp"

#include <fmt/ranges.h>

#include "tools/commands/commands.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

struct CommandEntry {
  const char* name;
  const char* purpose;
  const char* example;
  Action (*declare)(CLI::App&);
};

// clang-format off
constexpr CommandEntry command_table[] = {
    {"demo", "Label a sample set on five local sites", "labelmesh demo", demo_command},
    {"init", "Write a commented cluster.toml for the sites' files", "labelmesh init *.csv", init_command},
    {"split", "Cut a labelled set into sites and hide labels, for a trial", "labelmesh split set.csv --sites 4", split_command},
    {"score", "Score a trial on the rows whose label was hidden", "labelmesh score trial", score_command},
    {"check", "Check the file, data, keys, hosts and memory before a run", "labelmesh check cluster.toml", check_command},
    {"release", "Write what a site would send, for its steward to read", "labelmesh release cluster.toml north --output release", release_command},
    {"approve", "As a site's steward, agree to a job that waits or was refused", "labelmesh approve cluster.toml north", approve_command},
    {"audit", "Print a site's jobs, and all that it has sent", "labelmesh audit cluster.toml north", audit_command},
    {"provision", "Write each node's kit: its keys and its part of the file", "labelmesh provision cluster.toml", provision_command},
    {"run", "Start the cluster's nodes, label every row, and stop them", "labelmesh run cluster.toml", run_command},
    {"review", "Label a site's rows in the browser", "labelmesh review cluster.toml north", review_command},
    {"train", "Train a model peer to peer, on given or propagated labels", "labelmesh train cluster.toml", train_command},
    {"predict", "Label new rows with the model of run or train", "labelmesh predict out/north/model.json new.csv", predict_command},
    {"threshold", "Find the probability at which a class reaches a recall or a precision", "labelmesh threshold out/north --class ill --recall 0.9", threshold_command},
    {"plan", "Measure the cluster and the data, and recommend a scheme, k and rank", "labelmesh plan cluster.toml", plan_command},
    {"node", "Run one node; the server's name is server", "labelmesh node cluster.toml north", node_command},
    {"monitor", "Watch and steer a running cluster", "labelmesh monitor cluster.toml -c status", monitor_command},
};
// clang-format on

int report_error(const std::string& message, int status) {
  fmt::print(stderr, "labelmesh: {}\n", printable(message));
  return status;
}

/// Adds the way on to CLI11's words. `first` is the program's first argument.
std::string explain_usage(const CLI::App& app, const CLI::ParseError& error, const char* first) {
  if (const auto given = app.get_subcommands(); !given.empty())
    return fmt::format("{}; see `labelmesh {} --help`\n{}", error.what(), given.front()->get_name(),
                       given.front()->get_footer());
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : command_table) names.emplace_back(entry.name);
  return fmt::format(R"(there is no command "{}"; use one of {}, or see `labelmesh --help`)", first,
                     fmt::join(names, ", "));
}

}  // namespace

void add_cluster_file(CLI::App& command, std::filesystem::path& file) {
  command.add_option("CLUSTER", file, "The cluster file")->required()->type_name("");
}

CLI::Option* add_server_address(CLI::App& command, std::optional<config::Address>& address) {
  const auto take = [&address](const std::string& text) {
    address = config::parse_address(text);
    if (!address) throw InputError("--server must be a host and a port, such as hub.example:4710");
  };
  return command.add_option_function<std::string>("--server", take, "HOST:PORT, in place of the cluster file's");
}

void add_standing_options(CLI::App& command, actors::Launch& launch) {
  command.add_flag("--paused", launch.paused, "Wait until a console resumes the job")->envname("LABELMESH_PAUSED");
  command.add_flag("--stay", launch.stay, "Keep the cluster up when the job has ended")->envname("LABELMESH_STAY");
}

int run_program(int count, char** arguments) {
  CLI::App app("Labels the rows of several sites together, while only means of groups leave each site.", "labelmesh");
  app.set_version_flag("--version", "labelmesh " LABELMESH_VERSION);
  app.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, Action>> commands;
  for (const CommandEntry& entry : command_table) {
    CLI::App* command = app.add_subcommand(entry.name, entry.purpose);
    command->footer(fmt::format("Example:\n  {}", entry.example));
    commands.emplace_back(command, entry.declare(*command));
  }
  app.footer("Example:\n  labelmesh init *.csv && labelmesh run cluster.toml");
  try {
    app.parse(count, arguments);
    for (const auto& [command, action] : commands)
      if (command->parsed()) return action();
    fmt::print(stderr, "{}", app.help());
    return 2;
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? app.exit(error) : report_error(explain_usage(app, error, arguments[1]), 2);
  } catch (const InputError& error) {
    return report_error(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report_error("out of memory; use less data, or a larger host", 1);
  } catch (const std::filesystem::filesystem_error& error) {
    return report_error(fmt::format("{}; check the path and its permissions", error.what()), 1);
  } catch (const std::exception& error) {
    return report_error(error.what(), 1);
  }
}

}  // namespace labelmesh::tools
