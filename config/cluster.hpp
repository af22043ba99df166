#pragma once

#include "config/address.hpp"
#include "config/data.hpp"
#include "config/train.hpp"

/// The cluster file as validated structs. The member initialisers are the defaults.
namespace labelmesh::config {

inline constexpr std::string_view server_name = "server";
inline constexpr std::string_view groups_folder = "site-groups";
inline constexpr std::int64_t max_clients = 256;

enum class Task { classification, regression };
inline const Names task_names{"classification", "regression"};

struct Job {
  std::filesystem::path output = "out";
  Task task = Task::classification;
  std::int64_t seed = 1;
};

enum class CompletionMethod { anchors, descent };

struct Completion {
  CompletionMethod method = CompletionMethod::anchors;
  std::optional<std::int64_t> rank;
  std::int64_t max_rounds = 30;      ///< descent
  std::optional<double> step;        ///< descent: the paper's fixed step; L-BFGS if unset
  bool anchors = true;               ///< descent: without them, the paper's input as printed
  std::filesystem::path references;  ///< if stated, sites bring distances, and these are the reference items' own
  bool exact = false;                ///< no key sets it: the pooled baseline takes the scaled rows themselves for V
};

enum class GraphKind { knn, dense };

struct Graph {
  GraphKind kind = GraphKind::knn;
  std::int64_t neighbours = 10;
  std::optional<double> sigma;  ///< dense
};

enum class Method { harmonic, spreading, poisson };
enum class Solver { cg, descent };
enum class Learners { automatic, graph };

struct Propagation {
  Method method = Method::harmonic;
  Solver solver = Solver::cg;
  double alpha = 0.99;  ///< spreading
  std::optional<double> tolerance;
  std::optional<std::int64_t> max_rounds;
  std::optional<double> step;  ///< descent
  std::vector<std::pair<std::string, double>> class_shares;
  Learners learners = Learners::automatic;
};

enum class Scheme { mds, replication, uncoded, local };
inline const Names scheme_names{"mds", "replication", "uncoded", "local"};

struct Coding {
  Scheme scheme = Scheme::mds;
  std::optional<std::int64_t> k;
};

enum class SitesSee { nothing, graph, geometry };

enum class Gradients { groups, rows };

inline constexpr std::int64_t max_min_group = 1000;

struct Privacy {
  std::int64_t min_group = 5;               ///< a site releases means of at least so many subjects; 1 releases its rows
  SitesSee sites_see = SitesSee::geometry;  ///< `graph` under min_group = 1
  bool sites_search = false;                ///< sites share the neighbour search only if `geometry` is stated
  bool sites_see_labelled = true;           ///< each other's labelled groups, unless less than `geometry` is stated
  Gradients gradients = Gradients::groups;
};

/// How a client spoils its replies in a drill.
enum class Corruption { none, nan, infinity, plausible };

/// For experiments: delays that clients add to their replies in a round.
struct Faults {
  double straggler_probability = 0;
  Seconds straggler_delay{1};
  Seconds delay_shift{0};  ///< with `delay_mean`, a shifted exponential delay for the whole operator
  Seconds delay_mean{0};
};

struct Server {
  Address address;  ///< what clients dial
  Address listen;   ///< what the server binds; `address` unless stated
};

struct Supervision {
  Seconds heartbeat_timeout{5};   ///< a node that is silent for this long is stalled
  Seconds patience{120};          ///< how long a job waits for a node that it cannot do without
  std::int64_t max_restarts = 5;  ///< of one actor or process, within a minute
  Seconds checkpoint_interval{10};
};

/// Whether the name is taken among the kits or in the output folder, so that no client may have it.
bool is_reserved(std::string_view name);

enum class Start { automatic, manual };

struct Client {
  std::string name;
  std::filesystem::path data;       ///< a site's rows; a worker has none
  std::filesystem::path labels;     ///< for arrays, and for tables without a label column
  std::filesystem::path distances;  ///< between its own rows, if `data` holds distances to reference items
  std::filesystem::path site_key;   ///< instead of the key in the kit
  std::string host;                 ///< started there through ssh; here if empty
  std::string program;              ///< labelmesh on that host
  Start start = Start::automatic;
  std::optional<std::int64_t> threads;
  Seconds delay{0};     ///< for experiments: added to each of its replies in a round
  double slowdown = 1;  ///< for experiments: its products take this many times as long
  Corruption corrupt = Corruption::none;
  std::int64_t min_group = 1;    ///< its own, if that is above the cluster's
  std::filesystem::path groups;  ///< where it stores its groups, if not in the usual place
  Mapping mapping;
  std::filesystem::path answers;  ///< where the review page stores them, if not beside the groups

  bool is_site() const { return !data.empty(); }
  bool runs_with_launcher() const { return host.empty() && start == Start::automatic; }
};

struct Cluster {
  std::filesystem::path file;
  std::filesystem::path kits;  ///< the folder of certificates and keys
  Job job;
  Data data;
  Completion completion;
  Graph graph;
  Propagation propagation;
  Coding coding;
  Privacy privacy;
  Faults faults;
  Train train;
  Server server;
  Supervision supervision;
  std::vector<Client> clients;
  std::vector<Setting> settings;  ///< every key with its value

  /// Throws an InputError if no client has this name.
  const Client& client(std::string_view name) const;
  std::vector<std::string> site_names() const;

  /// Whether the privacy setting lets this client hold a share of the sparse graph, or work that reveals geometry.
  bool may_compute(const Client& client, bool geometry) const;

  /// Whether the labelled groups may weight the columns, and teach supervised learners. Descent and sites that bring
  /// distances know no columns.
  bool learns_from_columns() const {
    return propagation.learners == Learners::automatic && privacy.sites_see_labelled &&
           completion.method == CompletionMethod::anchors && completion.references.empty();
  }

  std::int64_t min_group(const Client& site) const { return std::max(privacy.min_group, site.min_group); }

  /// Apart from the results, which may be cleared, and from the data, which may be exported again to another place.
  std::filesystem::path groups_file(const Client& site) const {
    return site.groups.empty() ? file.parent_path() / groups_folder / (site.name + ".groups") : site.groups;
  }

  std::filesystem::path answers_file(const Client& site) const {
    return site.answers.empty() ? groups_file(site).parent_path() / (site.name + ".answers.jsonl") : site.answers;
  }

  /// The value of a key such as "coding.scheme", as text.
  const std::string& setting(std::string_view key) const;
};

/// The text of a file of at most 1 MB. `kind` is for the InputError.
std::string read_settings_file(const std::filesystem::path& file, std::string_view kind);

Cluster load_cluster(const std::filesystem::path& file);

/// Those that must be the same in every node's cluster file.
std::vector<Setting> shared_settings(const std::vector<Setting>& all);

/// Names the first of those in which a client differs, with the remedy.
std::optional<std::string> first_difference(const std::vector<Setting>& of_server,
                                            const std::vector<Setting>& of_client, const std::string& client);

/// As load_cluster, for text that stands for the content of `file`.
Cluster parse_cluster(std::string_view text, const std::filesystem::path& file);

}  // namespace labelmesh::config
