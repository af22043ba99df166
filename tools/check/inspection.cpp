#include "tools/check/inspection.hpp"

#include <csignal>
#include <numeric>

#include "actors/transport/network.hpp"
#include "io/distances/distance_files.hpp"
#include "io/release/site_release.hpp"
#include "io/trust/site_key.hpp"
#include "pipeline/memory.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

Inspection inspect_client(const config::Cluster& cluster, const config::Client& client,
                          const std::string& kit_site_key) {
  Inspection found{.memory = pipeline::memory_available()};
  if (!client.is_site()) return found;
  found.findings.examine("keys", [&] {
    if (!client.site_key.empty() || !kit_site_key.empty())
      found.key_tag = io::SiteKey::of(client, {.folder = cluster.kits / client.name, .site_key = kit_site_key}).tag(0);
    return "";
  });
  found.has_rows = found.findings.examine("data", [&] {
    const io::SiteData data(client, cluster);
    const auto release = io::make_release(data, client, cluster, io::Consent::rehearsal).release;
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
