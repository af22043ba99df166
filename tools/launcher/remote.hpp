#pragma once

#include "io/trust/kit.hpp"
#include "tools/launcher/process.hpp"

/// Running labelmesh on a client's host, through the system's ssh.
namespace labelmesh::tools {

/// Whether the launcher starts this client through ssh.
bool is_remote(const config::Client& client);

/// Whether this address can be handed to another host as it is.
bool is_public(const config::Address& address);

/// Where the server listens. With the default address and remote clients, that is on all interfaces.
config::Address listening_address(const config::Cluster& cluster);

/// One word for a POSIX shell, whatever the text.
std::string shell_word(std::string_view text);

/// `labelmesh VERB CLUSTER NAME`, with these variables, on the client's host. It expects a briefing as its input.
Process::Command remote_command(const config::Cluster& cluster, const config::Client& client, const std::string& verb,
                                const Process::Environment& environment = {});

/// ssh's own exit status, which it also gives when the remote program is ended by a signal.
inline constexpr int ssh_failed = 255;

/// Whether a shell gives this status for a program that it cannot find or run.
inline bool is_not_runnable(int status) { return status == 126 || status == 127; }

/// Whether a line of ssh's standard error may say why it ended. It signs off after some causes.
bool may_give_cause(const std::string& line);

/// Why ssh did not get the program running, from its exit status and its last line.
struct RemoteFailure {
  RemoteFailure(const config::Client& client, int status, const std::string& last_line);

  bool lasting = true;  ///< trying again will not help
  std::string text;     ///< with the remedy
};

/// All that a remote node knows beyond its own files. It is never written to that host's disk.
struct Briefing {
  config::Cluster cluster;
  io::Kit kit;
};

/// One line. `port` is the one that the server listens on.
std::string write_briefing(const config::Cluster& cluster, const std::string& cluster_text, const std::string& name,
                           const io::Kit& kit, std::uint16_t port);

/// Reads a briefing from standard input. Relative paths start at the folder of `file` if this host has such a folder,
/// and else at the login's home.
Briefing read_briefing(const std::filesystem::path& file);

}  // namespace labelmesh::tools
