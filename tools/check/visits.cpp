#include "tools/check/visits.hpp"

#include <list>

#include <boost/algorithm/hex.hpp>

#include "actors/node.hpp"
#include "actors/transport/gate.hpp"
#include "io/archive.hpp"
#include "io/events.hpp"
#include "tools/launcher/lifeline.hpp"
#include "tools/launcher/remote.hpp"
#include "tools/launcher/signals.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

/// Certificates are valid from a day before they were made.
constexpr double most_skew = 23 * 3600;

class Visit {
 public:
  Visit(const config::Cluster& cluster, const config::Client& client, const std::string& briefing)
      : client(client),
        process_(
            remote_command(cluster, client, "check", {{"LABELMESH_STARTED_BY", actors::this_user()}}),
            [this](const std::string& line) { on_output(line); },
            [this](const std::string& line) {
              if (may_give_cause(line)) last_line_ = line;
            }) {
    process_.write(briefing);
  }

  const config::Client& client;

  /// Returns whether it still runs.
  bool advance(std::vector<pollfd>& watched) {
    if (!status_) status_ = process_.read();
    if (!status_) process_.watch(watched);
    return !status_;
  }

  std::optional<Inspection> conclude(Findings& findings) const {
    const bool reached = findings.examine("hosts", [&] {
      if (!said_.contains("version"))
        throw std::runtime_error(RemoteFailure(client, status_.value_or(ssh_failed), last_line_).text);
      return fmt::format("{} starts on {}", client.name, client.host);
    });
    if (!reached) return std::nullopt;
    findings.examine("clocks", [&] { return judge_clock(); });
    const bool same = findings.examine("versions", [&] {
      const std::string version = said_["version"];
      if (version != LABELMESH_VERSION)
        throw InputError("{} has labelmesh {}, and this host " LABELMESH_VERSION "; install the same on both",
                         client.host, version);
      return fmt::format("{} has labelmesh {}", client.host, version);
    });
    std::optional<Inspection> inspection;
    if (same)
      findings.examine("hosts", [&] {
        if (!said_.contains("inspection"))
          throw std::runtime_error(
              fmt::format("{} did not finish its check{}; if its files take long to read, raise supervision.patience",
                          client.host, last_line_.empty() ? "" : " (" + last_line_ + ")"));
        inspection =
            io::unpack<Inspection>(io::as_bytes(boost::algorithm::unhex(said_["inspection"].get<std::string>())));
        return "";
      });
    return inspection;
  }

 private:
  void on_output(const std::string& line) {
    // A login script may print anything.
    const auto fields = io::Json::parse(line, nullptr, false);
    if (!fields.is_object()) return;
    said_.update(fields);
    if (fields.contains("awaiting")) say_that_check_waits(client.name);
    if (fields.contains("time")) heard_ = io::wall_clock();
  }

  std::string judge_clock() const {
    const double skew = said_.at("time").get<double>() - heard_;
    std::string text =
        fmt::format("{} is {:.1f} s {} this host", client.host, std::abs(skew), skew < 0 ? "behind" : "ahead of");
    if (std::abs(skew) > most_skew)
      throw InputError("{}, so certificates may not be valid there; set both clocks, as with NTP", text);
    return text;
  }

  io::Json said_ = io::Json::object();
  double heard_ = 0;
  std::string last_line_;
  std::optional<int> status_;
  Process process_;
};

}  // namespace

std::map<std::string, Inspection> visit_hosts(const config::Cluster& cluster,
                                              const std::map<std::string, std::string>& site_keys, Findings& findings) {
  const Signals signals;
  const io::Credential authority = io::make_authority();
  const auto kit_for = [&](io::Role role, const std::string& name) {
    return io::Kit{"", authority.certificate, io::issue(authority, role, name),
                   site_keys.contains(name) ? site_keys.at(name) : ""};
  };
  std::vector<io::Descriptor> listeners;
  const config::Address address = listening_address(cluster);
  findings.examine("network", [&] {
    listeners.push_back(actors::listen_on(address));
    return "the server can listen on " + to_string(address);
  });
  const std::uint16_t port = listeners.empty() ? address.port : actors::port_of(listeners.front());

  std::list<Visit> visits;
  for (const auto& client : cluster.clients)
    if (is_remote(client))
      visits.emplace_back(cluster, client,
                          write_briefing(cluster, io::read_file(cluster.file), client.name,
                                         kit_for(io::Role::client, client.name), port));
  const actors::TlsContext tls(kit_for(io::Role::server, std::string(config::server_name)));
  const actors::Gate gate(
      tls, std::move(listeners), [](const io::Identity&) { return std::nullopt; }, [](auto) {});

  for (const auto deadline = now() + cluster.supervision.patience; now() < deadline;) {
    std::vector<pollfd> watched{{signals.descriptor(), POLLIN}};
    bool running = false;
    for (Visit& visit : visits) running |= visit.advance(watched);
    if (!running) break;
    poll(watched.data(), watched.size(), 1000);
    if (signals.interrupted()) throw std::runtime_error("the check was interrupted");
  }
  std::map<std::string, Inspection> inspections;
  for (const Visit& visit : visits)
    if (auto inspection = visit.conclude(findings)) inspections[visit.client.name] = std::move(*inspection);
  return inspections;
}

void say_that_check_waits(const std::string& site) {
  fmt::print(stderr, "The check waits for {}, whose steward must run `labelmesh approve`.\n", printable(site));
}

void answer_visit(const std::filesystem::path& file, const std::string& name) {
  fmt::print("\n{}\n", io::to_text({{"version", LABELMESH_VERSION}, {"time", io::wall_clock()}}));
  std::fflush(stdout);
  const Briefing briefing = read_briefing(file);
  die_with_input();
  const config::Client& client = briefing.cluster.client(name);
  const char* starter = std::getenv("LABELMESH_STARTED_BY");
  CheckGate gate(briefing.cluster, client, starter ? starter : actors::this_user(), [] {
    fmt::print("{}\n", io::to_text({{"awaiting", true}}));
    std::fflush(stdout);
  });
  Inspection inspection = inspect_client(briefing.cluster, client, briefing.kit.site_key, &gate);
  inspect_connection(briefing.cluster, briefing.kit, name, inspection.findings);
  if (client.is_site()) gate.record(inspection);
  fmt::print("{}\n",
             io::to_text({{"inspection", boost::algorithm::hex(std::string(io::as_text(io::pack(inspection))))}}));
}

}  // namespace labelmesh::tools
