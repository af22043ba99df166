#include "actors/server/refusal.hpp"

namespace labelmesh::actors {
namespace {

std::optional<std::string> refusal_of_k(double k, const config::Cluster& cluster) {
  if (cluster.coding.scheme != config::Scheme::mds && cluster.coding.scheme != config::Scheme::replication)
    return fmt::format(R"(the scheme {} has no k to set; run the cluster again with coding.scheme = "mds")",
                       cluster.setting("coding.scheme"));
  if (k >= 0 && k <= double(cluster.clients.size())) return std::nullopt;
  return fmt::format("k must be auto, or from 1 to {}", cluster.clients.size());
}

}  // namespace

std::optional<std::string> refusal(const messages::Command& command, const Node& server, const Member* member,
                                   bool job_runs, bool closing) {
  using Verb = messages::Command::Verb;
  const Verb verb = command.verb;
  const bool about_shares = verb == Verb::set_k || verb == Verb::drain || verb == Verb::undrain;
  if (server.launch.job == JobKind::train && (about_shares || verb == Verb::start))
    return "training has no shares and no standing cluster; to change it, edit the cluster file and train again";
  if (verb == Verb::logs && command.node == config::server_name) return std::nullopt;
  if (verb == Verb::start && job_runs) return "a job is running; abort it first";
  if (verb == Verb::start && closing) return "the cluster is closing; run it again, with --stay to keep it up";
  if (verb == Verb::abort && !job_runs) return "no job is running; start runs it again, and stop ends the cluster";
  if (verb == Verb::set_k) return refusal_of_k(command.number, server.cluster);
  if (verb < Verb::restart || (verb == Verb::crash && command.node.starts_with("server/"))) return std::nullopt;

  if (!member) return fmt::format("there is no node named {}; nodes lists them", command.node);
  if (member->is_own()) return "this is for clients, not the server; nodes lists them";
  const bool by_launcher = verb == Verb::restart && !member->hello.run.empty();
  if (member->ready() || by_launcher || verb == Verb::drain || verb == Verb::undrain) return std::nullopt;
  return fmt::format("{} is {}; try again when nodes shows it ready", member->entry.name, member->state());
}

}  // namespace labelmesh::actors
