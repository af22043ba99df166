#include "tools/check/inspection.hpp"

#include <csignal>
#include <numeric>
#include <thread>

#include "actors/transport/network.hpp"
#include "io/archive.hpp"
#include "io/distances/distance_files.hpp"
#include "io/release/site_release.hpp"
#include "io/trust/site_key.hpp"
#include "pipeline/memory.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

CheckGate::CheckGate(const config::Cluster& cluster, const config::Client& site, std::string started_by,
                     std::function<void()> waits)
    : cluster_(cluster),
      site_(site),
      started_by_(std::move(started_by)),
      waits_(std::move(waits)),
      audit_(cluster.job.output / site.name) {}

void CheckGate::admit() {
  gatekeeper_.emplace(cluster_, site_, false, audit_, pipeline::terms_of(cluster_, "check", started_by_));
}

void CheckGate::clear(const io::SiteRelease& made) {
  // The check must still have the time to say whom it has waited for.
  const Time deadline = now() + 0.9 * cluster_.supervision.patience;
  gatekeeper_->clear(made, [&] {
    if (waits_) std::exchange(waits_, nullptr)();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return now() < deadline;
  });
}

void CheckGate::record(const Inspection& inspection) {
  audit_.sent("findings of the check", started_by_, io::pack(inspection));
  audit_.end_job("checked");
}

Inspection inspect_client(const config::Cluster& cluster, const config::Client& client, const std::string& kit_site_key,
                          CheckGate* gate) {
  Inspection found{.memory = pipeline::memory_available()};
  if (!client.is_site()) return found;
  found.findings.examine("keys", [&] {
    if (!client.site_key.empty() || !kit_site_key.empty())
      found.key_tag = io::SiteKey::of(client, {.folder = cluster.kits / client.name, .site_key = kit_site_key}).tag(0);
    return "";
  });
  found.has_rows = found.findings.examine("data", [&] {
    const auto with_leave = [&](const auto& ask) {
      try {
        if (gate) ask();
      } catch (const Refusal& refusal) {
        throw InputError("at site {}: {}", client.name, refusal.what());
      }
    };
    with_leave([&] { gate->admit(); });
    const io::SiteData data(client, cluster);
    const io::SiteRelease made = io::make_release(data, client, cluster, io::Consent::rehearsal);
    with_leave([&] { gate->clear(made); });
    const auto& release = made.release;
    if (cluster.completion.references.empty()) {
      found.survey = release->survey();
      found.profile = release->profile();
    } else {
      const io::SiteDistances checked(data, client, cluster);
    }
    for (const std::string& note : data.notes())
      found.findings.all.push_back({Finding::Level::note, "data", fmt::format("at {}, {}", client.name, note)});
    found.labels = release->labels;
    found.fully_labelled = release->fully_labelled;
    std::ranges::fill(found.labels.rows, 0);
    std::ranges::sort(found.labels.spellings);
    const std::string labels = with_commas(std::ssize(found.labels.rows));
    if (release->of_rows)
      return fmt::format("{} has {} rows, {} with a label", client.name, with_commas(data.rows()), labels);
    return fmt::format("{} releases {} of {}, {} with a label", client.name, counted(release->groups(), "group"),
                       counted(std::reduce(release->sizes.begin(), release->sizes.end(), Index{0}), "subject"), labels);
  });
  found.findings.examine("output", [&] {
    io::require_writable(cluster.job.output / client.name);
    if (cluster.min_group(client) > 1)
      io::require_writable(absolute(cluster.groups_file(client)).parent_path(), "groups in the [[client]] table");
    return "";
  });
  return found;
}

void inspect_connection(const config::Cluster& cluster, const io::Kit& kit, const std::string& name,
                        Findings& findings) {
  std::signal(SIGPIPE, SIG_IGN);
  findings.examine("network", [&] {
    const actors::TlsContext tls(kit);
    const auto endpoint = actors::server_endpoint(cluster, kit);
    const std::string address = to_string(endpoint.address);
    try {
      actors::open_session(tls, endpoint.local_name, endpoint.address,
                           actors::expect(io::Role::server, std::string(config::server_name)), now() + Seconds(5));
    } catch (const actors::Refused& error) {
      throw InputError("{} cannot join the server at {}: {}", name, address, error.what());
    } catch (const actors::Unreachable& error) {
      throw std::runtime_error(
          fmt::format("{} cannot reach the server at {}: {}; set server.address to a name and a port that it can "
                      "reach, open that port in the firewall, and see that the server runs",
                      name, address, error.what()));
    }
    return fmt::format("{} reaches the server at {}", name, address);
  });
}

}  // namespace labelmesh::tools
