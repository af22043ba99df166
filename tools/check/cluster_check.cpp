#include "tools/check/cluster_check.hpp"

#include "actors/node.hpp"
#include "io/release/comparison.hpp"
#include "pipeline/job.hpp"
#include "pipeline/memory.hpp"
#include "tools/check/visits.hpp"
#include "tools/launcher/remote.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

class ClusterCheck {
 public:
  explicit ClusterCheck(const config::Cluster& cluster) : cluster_(cluster) {}

  int of_cluster() {
    check_file();
    check_kits();
    inspections_ = visit_hosts(cluster_, site_keys_, findings_);
    for (const auto& client : cluster_.clients) {
      if (client.start == config::Start::manual)
        note("hosts",
             fmt::format("{0} is started by hand; run `labelmesh check {0}/cluster.toml` on its host", client.name));
      else if (!is_remote(client))
        inspections_[client.name] = inspect_here(client);
      if (inspections_.contains(client.name)) adopt(inspections_[client.name].findings, client);
    }
    findings_.examine("output", [&] {
      io::require_writable(cluster_.job.output);
      return "results can be written to " + cluster_.job.output.string();
    });
    findings_.examine("keys", [&] { return compare_site_keys(); });
    findings_.examine("data", [&] { return compare_data(); });
    if (!size_.site_rows.empty()) findings_.examine("memory", [&] { return estimate_memory(); });
    return findings_.print();
  }

  int of_node(const std::string& name) {
    check_file();
    const auto kit = check_kit(name);
    if (std::ranges::count(cluster_.clients, name, &config::Client::name) > 0)
      adopt(inspect_client(cluster_, cluster_.client(name), kit ? kit->site_key : "").findings, cluster_.client(name));
    if (kit) inspect_connection(cluster_, *kit, name, findings_);
    return findings_.print();
  }

 private:
  void note(const std::string& topic, const std::string& text) {
    findings_.all.push_back({Finding::Level::note, topic, text});
  }

  /// A site on this host is the operator's own, unless it has a policy.
  Inspection inspect_here(const config::Client& client) {
    const auto policies = config::policy_files(cluster_, client.name);
    if (!client.is_site() || std::ranges::none_of(policies, [](const auto& file) { return exists(file); }))
      return inspect_client(cluster_, client, site_keys_[client.name]);
    CheckGate gate(cluster_, client, actors::this_user(), [&] { say_that_check_waits(client.name); });
    Inspection inspection = inspect_client(cluster_, client, site_keys_[client.name], &gate);
    gate.record(inspection);
    return inspection;
  }

  void adopt(const Findings& theirs, const config::Client& client) {
    for (Finding finding : theirs.all) {
      if (finding.level > Finding::Level::note && is_remote(client))
        finding.text = fmt::format("on {}: {}", client.host, finding.text);
      findings_.all.push_back(std::move(finding));
    }
  }

  void check_file() {
    findings_.examine("file", [&] {
      pipeline::check_job(cluster_);
      const auto sites = cluster_.site_names().size();
      return fmt::format("{}: sites {}, workers {}", cluster_.file.string(), sites, cluster_.clients.size() - sites);
    });
  }

  std::optional<io::Kit> check_kit(const std::string& name) {
    std::optional<io::Kit> sound;
    findings_.examine("keys", [&] {
      const io::Kit kit = io::load_kit(cluster_, name);
      const io::Identity holder = io::verify_kit(kit).holder;
      const io::Kit& judge = server_kit_ ? *server_kit_ : kit;
      const std::string remedy = fmt::format("`labelmesh provision CLUSTER --renew {}` makes a new one", name);
      if (holder.name != name) throw InputError(R"({} is the kit of "{}"; {})", kit.folder, holder.name, remedy);
      if (kit.authority != judge.authority)
        throw InputError("{} is from another cluster than the server's; {}", kit.folder, remedy);
      if (std::ranges::count(judge.revoked, holder.serial) > 0)
        throw InputError("{} was revoked; remove the client, or {}", kit.folder, remedy);
      sound = kit;
      return fmt::format("the kit of {} is valid", name);
    });
    return sound;
  }

  void check_kits() {
    if (!exists(cluster_.kits))
      return note("keys", "there are no kits yet; `labelmesh run` or `labelmesh provision` makes them");
    server_kit_ = check_kit(std::string(config::server_name));
    for (const auto& client : cluster_.clients)
      if (io::is_kit(cluster_.kits / client.name))
        site_keys_[client.name] = check_kit(client.name).value_or(io::Kit()).site_key;
  }

  std::string compare_site_keys() const {
    std::map<std::uint64_t, std::string> holders;
    for (const auto& [name, inspection] : inspections_)
      if (inspection.key_tag != 0) holders.try_emplace(inspection.key_tag, name);
    if (holders.size() > 1)
      throw InputError("{} and {} hold different site keys; give all sites the same", holders.begin()->second,
                       holders.rbegin()->second);
    return holders.empty() ? "" : "the sites hold the same site key";
  }

  std::string compare_data() {
    std::vector<io::Survey> surveys;
    std::vector<io::Profile> profiles;
    std::vector<io::SiteLabels> labels;
    bool fully_labelled = true;
    for (const std::string& site : cluster_.site_names())
      if (const auto found = inspections_.find(site); found != inspections_.end() && found->second.has_rows) {
        surveys.push_back(found->second.survey);
        profiles.push_back(found->second.profile);
        labels.push_back(found->second.labels);
        fully_labelled &= found->second.fully_labelled;
        size_.site_rows.push_back(labels.back().site_rows);
      }
    // The missing sites may hold the labels, or the columns that settle a doubt.
    if (surveys.empty() || surveys.size() < cluster_.site_names().size()) return "";
    std::string text = "the sites bring distances";
    if (cluster_.completion.references.empty()) {
      const io::Schema schema = io::agree_on_data(surveys, profiles, cluster_.data);
      for (const std::string& each : schema.notes) note("data", each);
      text = fmt::format("the sites agree on {} features", with_commas(schema.features));
    }
    if (fully_labelled) io::refuse_full_labelling(labels);
    if (cluster_.job.task == config::Task::regression) return text;
    const io::Classes classes = io::agree_on_classes(labels);
    for (const std::string& each : classes.notes) note("data", each);
    size_.classes = std::ssize(classes.names);
    return fmt::format("{} and {} classes", text, size_.classes);
  }

  std::string estimate_memory() const {
    pipeline::require_memory(cluster_, size_);
    // A remote client needs what the server's host would need more, if the client ran there.
    const double needed = pipeline::memory_needed(cluster_, size_);
    for (std::size_t index = 0; index < cluster_.clients.size(); ++index) {
      const config::Client& client = cluster_.clients[index];
      if (!is_remote(client) || !inspections_.contains(client.name)) continue;
      config::Cluster moved = cluster_;
      moved.clients[index].host.clear();
      const double share = pipeline::memory_needed(moved, size_) - needed;
      if (const double memory = inspections_.at(client.name).memory; share > memory)
        throw InputError("{} needs about {:.1f} GB for its share, and {} has {:.1f} GB; add workers, or raise coding.k",
                         client.name, share / 1e9, client.host, memory / 1e9);
    }
    return fmt::format("the server needs about {:.2f} GB of this host's {:.1f} GB", std::max(0.01, needed / 1e9),
                       pipeline::memory_available() / 1e9);
  }

  const config::Cluster& cluster_;
  Findings findings_;
  std::optional<io::Kit> server_kit_;
  std::map<std::string, std::string> site_keys_;
  std::map<std::string, Inspection> inspections_;
  pipeline::JobSize size_;
};

}  // namespace

int check_cluster(const config::Cluster& cluster) { return ClusterCheck(cluster).of_cluster(); }

int check_node(const config::Cluster& cluster, const std::string& name) { return ClusterCheck(cluster).of_node(name); }

}  // namespace labelmesh::tools
