#include "config/cluster.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace labelmesh::config {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;

void read(Section& section, Job& job) {
  section.path("output", job.output);
  section.choice("task", job.task, task_names);
  section.integer("seed", job.seed, 0, INT64_MAX);
}

void read(Section& section, Completion& completion) {
  section.choice("method", completion.method, {"anchors", "descent"});
  section.integer("rank", completion.rank, 1, 4096);
  section.integer("max_rounds", completion.max_rounds, 1, 1'000'000);
  section.number("step", completion.step, 1e-30, 1e30);
  section.flag("anchors", completion.anchors);
  section.path("references", completion.references);
  if (!completion.anchors && completion.method != CompletionMethod::descent)
    section.refuse("anchors", R"(can only be false with method = "descent"; set that, or remove the line)");
}

void read(Section& section, Graph& graph) {
  section.choice("kind", graph.kind, {"knn", "dense"});
  section.integer("neighbours", graph.neighbours, 1, 100);
  section.number("sigma", graph.sigma, 1e-30, 1e30);
}

void read(Section& section, Propagation& propagation, Task task) {
  section.choice("method", propagation.method, {"harmonic", "spreading", "poisson"});
  section.choice("solver", propagation.solver, {"cg", "descent"});
  section.number("alpha", propagation.alpha, 0.01, 0.9999);
  section.number("tolerance", propagation.tolerance, 0, 1);
  section.integer("max_rounds", propagation.max_rounds, 1, 10'000'000);
  section.number("step", propagation.step, 1e-30, 1e30);
  section.named_numbers("class_shares", propagation.class_shares, 1e-9, 1e9);
  section.choice("learners", propagation.learners, {"auto", "graph"});
  if (task == Task::regression && propagation.method != Method::harmonic)
    section.refuse("method", R"(must be "harmonic" for regression: the others do not keep the scale of the values)");
  if (task == Task::regression && !propagation.class_shares.empty())
    section.refuse("class_shares", "has no meaning for regression; remove it");
}

void read(Section& section, Coding& coding, std::int64_t clients) {
  section.choice("scheme", coding.scheme, scheme_names);
  section.integer("k", coding.k, 1, clients);
}

void read(Section& section, Faults& faults) {
  section.number("straggler_probability", faults.straggler_probability, 0, 1);
  section.duration("straggler_delay", faults.straggler_delay);
  section.duration("delay_shift", faults.delay_shift);
  section.duration("delay_mean", faults.delay_mean);
}

void read_address(Section& section, const std::string& key, Address& address) {
  std::string text = to_string(address);
  section.text(key, text);
  const auto parsed = parse_address(text);
  if (!parsed) section.refuse(key, R"(must be a host and a port, such as "hub.example:4710")");
  address = *parsed;
}

void read(Section& section, Server& server) {
  read_address(section, "address", server.address);
  server.listen = server.address;
  read_address(section, "listen", server.listen);
}

void read(Section& section, Supervision& supervision) {
  section.duration("heartbeat_timeout", supervision.heartbeat_timeout);
  section.duration("patience", supervision.patience);
  section.integer("max_restarts", supervision.max_restarts, 0, 1000);
  section.duration("checkpoint_interval", supervision.checkpoint_interval);
  if (supervision.heartbeat_timeout < Seconds(0.1)) section.refuse("heartbeat_timeout", "must be at least 100ms");
}

/// A name becomes a folder, a command-line argument and the subject of a certificate.
void check_name(const Section& section, const std::string& name, const std::vector<Client>& others) {
  const auto unfit = [](unsigned char c) { return c < ' ' || c == 0x7f || c == '/'; };
  if (name.empty()) section.refuse("name", R"(is missing; add a line such as name = "north")");
  if (name.size() > 60 || std::ranges::any_of(name, unfit) || name.front() == '.' || name.front() == '-')
    section.refuse("name", "must have at most 60 bytes, no slash or control character, and no leading dot or dash");
  if (is_reserved(name)) section.refuse("name", fmt::format(R"(must not be "{}"; choose another)", name));
  if (std::ranges::find(others, name, &Client::name) != others.end())
    section.refuse("name", fmt::format(R"("{}" is used twice; give each client its own)", name));
  if (std::ssize(others) >= max_clients)
    section.refuse("name",
                   fmt::format("is past the limit of {} clients; join some sites, or remove workers", max_clients));
}

void check_distances(const Section& section, const Client& client, const Completion& completion) {
  if (!client.distances.empty() && completion.references.empty())
    section.refuse("distances",
                   "needs completion.references; name the file of distances between the reference items there");
  if (client.is_site() && client.distances.empty() && !completion.references.empty() &&
      completion.method == CompletionMethod::descent)
    section.refuse("distances",
                   R"(is missing; name the file of distances between its rows, or set completion.method = "anchors")");
}

void read(Section& section, Privacy& privacy) {
  section.integer("min_group", privacy.min_group, 1, max_min_group);
  if (privacy.min_group == 1) privacy.sites_see = SitesSee::graph;
  section.choice("sites_see", privacy.sites_see, {"nothing", "graph", "geometry"});
  privacy.sites_search = section.has("sites_see") && privacy.sites_see == SitesSee::geometry;
  privacy.sites_see_labelled = !section.has("sites_see") || privacy.sites_see == SitesSee::geometry;
  section.choice("gradients", privacy.gradients, {"groups", "rows"});
}

/// For a key that asks for facts about single rows.
void require_single_rows(const Section& section, const std::string& key, std::string_view what,
                         const Cluster& cluster) {
  if (cluster.privacy.min_group > 1)
    section.refuse(key, fmt::format("asks for {}, which sends facts about single rows; if the sites allow that, add "
                                    "the line min_group = 1 under [privacy]",
                                    what));
  for (const Client& client : cluster.clients)
    if (client.min_group > 1)
      section.refuse(
          key, fmt::format(R"(asks for {}, which sends facts about single rows, but "{}" has min_group = {})", what,
                           client.name, client.min_group));
}

Client read_client(Section& section, const std::vector<Client>& others, const Privacy& privacy) {
  Client client{.min_group = privacy.min_group};
  section.text("name", client.name);
  section.path("data", client.data);
  section.path("labels", client.labels);
  section.path("distances", client.distances);
  section.path("site_key", client.site_key);
  section.text("host", client.host);
  section.text("program", client.program);
  section.choice("start", client.start, {"auto", "manual"});
  section.integer("threads", client.threads, 1, 4096);
  section.duration("delay", client.delay);
  section.number("slowdown", client.slowdown, 1, 1000);
  section.choice("corrupt", client.corrupt, {"none", "nan", "infinity", "plausible"});
  section.integer("min_group", client.min_group, 1, max_min_group);
  section.path("groups", client.groups);
  section.path("answers", client.answers);
  read(section, client.mapping);
  check_name(section, client.name, others);
  if (client.min_group < privacy.min_group)
    section.refuse("min_group", fmt::format("can only raise the cluster's, which is {}; lower that under [privacy]",
                                            privacy.min_group));
  for (const auto* key : {"labels", "distances", "site_key", "min_group", "groups", "answers", "rename", "values",
                          "units", "classes", "accept"})
    if (section.has(key) && !client.is_site())
      section.refuse(key, "is for a site, and a client without data is a worker; add its data, or remove the line");
  if (client.host.starts_with('-'))
    section.refuse("host", R"(must be a host as ssh takes it, such as "ml@north.example")");
  return client;
}

void read(Section& top, Cluster& cluster) {
  top.table("privacy", [&](Section& section) {
    read(section, cluster.privacy);
    section.path("kits", cluster.kits);
  });
  top.table("completion", [&](Section& section) {
    read(section, cluster.completion);
    if (cluster.completion.method == CompletionMethod::descent)
      require_single_rows(section, "method", "descent completion", cluster);
    if (!cluster.completion.references.empty())
      require_single_rows(section, "references", "sites that bring distances", cluster);
  });
  top.tables("client", [&](Section& section) {
    const Client& client = cluster.clients.emplace_back(read_client(section, cluster.clients, cluster.privacy));
    check_distances(section, client, cluster.completion);
    if (client.min_group > 1 &&
        (cluster.completion.method == CompletionMethod::descent || !cluster.completion.references.empty()))
      section.refuse("min_group",
                     "cannot be kept, as [completion] asks for facts about single rows; remove one of the two");
  });
  top.table("job", [&](Section& section) { read(section, cluster.job); });
  top.table("data", [&](Section& section) { read(section, cluster.data); });
  top.table("graph", [&](Section& section) { read(section, cluster.graph); });
  top.table("propagation", [&](Section& section) { read(section, cluster.propagation, cluster.job.task); });
  top.table("coding", [&](Section& section) {
    read(section, cluster.coding, cluster.clients.empty() ? max_clients : std::ssize(cluster.clients));
  });
  top.table("faults", [&](Section& section) { read(section, cluster.faults); });
  top.table("train", [&](Section& section) {
    read(section, cluster.train);
    if (cluster.train.model == ModelKind::laprls) require_single_rows(section, "model", "D-LapRLS", cluster);
  });
  top.table("server", [&](Section& section) { read(section, cluster.server); });
  top.table("supervision", [&](Section& section) { read(section, cluster.supervision); });
}

}  // namespace

bool is_reserved(std::string_view name) {
  const Names reserved{server_name,    "console",       "authority",  "summary.json",
                       "events.jsonl", "history.jsonl", "report.html"};
  return std::ranges::count(reserved, name) > 0;
}

const Client& Cluster::client(std::string_view name) const {
  const auto found = std::ranges::find(clients, name, &Client::name);
  if (found == clients.end())
    throw InputError(R"({} has no client named "{}"; use the name of one of its [[client]] tables)", file.string(),
                     name);
  return *found;
}

std::vector<std::string> Cluster::site_names() const {
  std::vector<std::string> names;
  for (const auto& each : clients)
    if (each.is_site()) names.push_back(each.name);
  return names;
}

bool Cluster::may_compute(const Client& client, bool geometry) const {
  return !client.is_site() || privacy.sites_see >= (geometry ? SitesSee::geometry : SitesSee::graph);
}

const std::string& Cluster::setting(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  if (found == settings.end()) throw std::out_of_range(fmt::format("no setting {}", key));
  return found->value;
}

Cluster parse_cluster(std::string_view text, const std::filesystem::path& file) {
  Cluster cluster{.file = file, .kits = file.stem() += ".kits"};
  cluster.settings = Section::parse(text, file, [&](Section& top) { read(top, cluster); });
  if (cluster.clients.empty())
    throw InputError("{} has no clients; add a [[client]] table with a name and a data file for each site",
                     file.string());
  return cluster;
}

std::string read_settings_file(const std::filesystem::path& file, std::string_view kind) {
  std::ifstream in(file, std::ios::binary);
  std::string text(max_file_bytes + 1, '\0');
  text.resize(in.read(text.data(), std::ssize(text)).gcount());
  if (!in.eof() && text.empty())
    throw InputError("cannot read {}: {}; give the path of {}", file.string(), std::strerror(errno), kind);
  if (text.size() > max_file_bytes)
    throw InputError("{} is larger than 1 MB; give the path of {}", file.string(), kind);
  return text;
}

Cluster load_cluster(const std::filesystem::path& file) {
  return parse_cluster(read_settings_file(file, "a cluster file, or write one with `labelmesh init`"), file);
}

std::vector<Setting> shared_settings(const std::vector<Setting>& all) {
  std::vector<Setting> shared = all;
  std::erase_if(shared, [](const Setting& setting) {
    const std::string& key = setting.key;
    return !(key.starts_with("completion.") || key == "job.task" || key == "job.seed" || key == "data.scale" ||
             key == "data.metric" || key == "graph.sigma" || key == "privacy.sites_see" || key == "privacy.min_group");
  });
  return shared;
}

std::optional<std::string> first_difference(const std::vector<Setting>& of_server,
                                            const std::vector<Setting>& of_client, const std::string& client) {
  for (const Setting& ours : shared_settings(of_server))
    if (std::ranges::count(of_client, ours) == 0)
      return fmt::format(R"({} is "{}" in the server's cluster file but not in that of "{}"; make them the same)",
                         ours.key, ours.value, client);
  return std::nullopt;
}

}  // namespace labelmesh::config
