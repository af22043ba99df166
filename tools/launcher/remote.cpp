#include "tools/launcher/remote.hpp"

#include <array>
#include <iostream>

#include <unistd.h>

#include "config/node_part.hpp"
#include "config/paths.hpp"
#include "io/events.hpp"
#include "messages/wire.hpp"

namespace labelmesh::tools {
namespace {

/// These overrule the user's ssh_config.
constexpr std::array ssh_options{
    "BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=10",
    // ssh must run our command, pass our input on, and last as long as the command does.
    "RemoteCommand=none", "SessionType=default", "StdinNull=no", "ForkAfterAuthentication=no",
    // A master would outlast its node, or take other sessions with it when killed. One that exists is still used.
    "ControlMaster=no",
    // Another login to that host may hold the forwarded ports.
    "ExitOnForwardFailure=no",
    // At this level, the last line gives the cause of a failure.
    "LogLevel=INFO"};

bool is_loopback(const std::string& host) { return host.starts_with("127.") || host == "::1" || host == "localhost"; }
bool is_wildcard(const std::string& host) { return host == "0.0.0.0" || host == "::" || host == "*"; }
bool is_unstated(const config::Address& address) { return is_loopback(address.host) && address.port == 0; }

/// The launcher's address as this host sees it: the first word of SSH_CONNECTION.
std::string caller_of_ssh() {
  const char* connection = std::getenv("SSH_CONNECTION");
  const std::string words = connection ? connection : "127.0.0.1";
  return words.substr(0, words.find(' '));
}

}  // namespace

bool is_remote(const config::Client& client) {
  return !client.host.empty() && client.start == config::Start::automatic;
}

bool is_public(const config::Address& address) {
  return address.port != 0 && !is_loopback(address.host) && !is_wildcard(address.host);
}

config::Address listening_address(const config::Cluster& cluster) {
  const bool everywhere = is_unstated(cluster.server.listen) && std::ranges::any_of(cluster.clients, is_remote);
  return everywhere ? config::Address{"*"} : cluster.server.listen;
}

std::string shell_word(std::string_view text) {
  // Outside the quotes, these mean the same to csh and fish as to sh.
  std::string word = "'";
  for (const char c : text) word += c == '\'' || c == '\\' || c == '!' ? fmt::format("'\\{}'", c) : std::string(1, c);
  return word + "'";
}

Process::Command remote_command(const config::Cluster& cluster, const config::Client& client, const std::string& verb,
                                const Process::Environment& environment) {
  // Hosts that share a file system have the program where we do.
  const std::string folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::string line = "exec env";
  for (const auto& [name, value] : environment) line += " " + shell_word(fmt::format("{}={}", name, value));
  for (const std::string& word : std::vector<std::string>{
           "sh", "-c", R"(PATH=$0:$PATH; exec "$@")", folder, client.program.empty() ? "labelmesh" : client.program,
           verb, config::normal_path(absolute(cluster.file)), client.name, "--briefed"})
    line += " " + shell_word(word);
  std::vector<std::string> arguments{"ssh", "-T"};
  for (const char* option : ssh_options) arguments.insert(arguments.end(), {"-o", option});
  arguments.insert(arguments.end(), {"--", client.host, line});
  return {.program = "ssh",
          .arguments = std::move(arguments),
          .environment = {{"SSH_ASKPASS_REQUIRE", "never"}},
          .without_terminal = true};
}

bool may_give_cause(const std::string& line) { return !line.empty() && !line.starts_with("Disconnected from "); }

RemoteFailure::RemoteFailure(const config::Client& client, int status, const std::string& last_line) {
  const auto said = [&](std::string_view words) { return last_line.find(words) != std::string::npos; };
  std::string remedy;
  if (said("cannot start ssh")) {
    remedy = "install openssh-client here";
  } else if (is_not_runnable(status)) {
    remedy = "install labelmesh there, or give its path with program in the [[client]] table";
  } else if (status != ssh_failed) {
    remedy = fmt::format("check that `ssh {}` gives a shell, and install labelmesh " LABELMESH_VERSION " there",
                         client.host);
  } else if (said("Bad configuration option")) {
    remedy = "install OpenSSH 8.7 or later here";
  } else if (said("Permission denied (") || said("authentication failures")) {
    remedy = fmt::format("ssh must log in without a password, which `ssh-copy-id {}` arranges", client.host);
  } else if (said("Host key verification failed")) {
    remedy = fmt::format("run `ssh {}` once, and check its host key", client.host);
  } else {
    remedy = fmt::format("check that the host is up and that `ssh {} true` works", client.host);
    lasting = false;
  }
  text = fmt::format("cannot start {} on {}{}; {}", client.name, client.host,
                     last_line.empty() ? "" : " (" + last_line + ")", remedy);
}

std::string write_briefing(const config::Cluster& cluster, const std::string& cluster_text, const std::string& name,
                           const io::Kit& kit, std::uint16_t port) {
  const config::Address& stated = cluster.server.address;
  return io::to_text({{"protocol", messages::protocol},
                      {"cluster", config::node_part(cluster_text, name)},
                      {"host", is_unstated(stated) || is_wildcard(stated.host) ? "" : stated.host},
                      {"port", stated.port == 0 ? port : stated.port},
                      {"folder", kit.folder},
                      {"authority", kit.authority},
                      {"certificate", kit.credential.certificate},
                      {"key", kit.credential.key},
                      {"site_key", kit.site_key},
                      {"revoked", kit.revoked}}) +
         "\n";
}

Briefing read_briefing(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::cin, line);
  const auto sent = io::Json::parse(line, nullptr, false);
  if (!sent.is_object())
    throw InputError(
        "the launcher's briefing did not arrive; see that no login script on this host reads standard input");
  if (sent.value("protocol", "") != messages::protocol)
    throw InputError("this host has labelmesh " LABELMESH_VERSION
                     ", which does not fit the launcher's; install the same on all hosts");
  const bool same_folder = access(file.parent_path().c_str(), X_OK) == 0;
  Briefing briefing{
      config::parse_cluster(sent.at("cluster").get<std::string>(), same_folder ? file : absolute(file.filename())),
      {sent.at("folder"),
       sent.at("authority"),
       {sent.at("certificate"), sent.at("key")},
       sent.at("site_key"),
       sent.at("revoked")}};
  const std::string host = sent.at("host");
  briefing.cluster.server.address = {host.empty() ? caller_of_ssh() : host, sent.at("port")};
  return briefing;
}

}  // namespace labelmesh::tools
