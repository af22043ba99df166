#include <map>

#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/system/hosts/test_hosts.hpp"

// Seeded runs with faults. LABELMESH_CAMPAIGN="FIRST COUNT" chooses the seeds.
namespace labelmesh::test {
namespace {

const std::vector<std::string> campaign_stages{"start", "completion", "graph", "propagation", "delivery"};
const std::vector<std::string> campaign_nodes{"site0", "site1", "site2", "worker", "server", "server"};

struct Fault {
  std::size_t stage;
  double after;  ///< seconds since the stage began
  std::size_t node;
  std::string kind;
  double lasts;  ///< a pause or a partition; the others are for good
};

class Campaign {
 public:
  explicit Campaign(bool on_hosts) {
    if (on_hosts) hosts_.emplace(cluster_);
  }

  void run(std::uint64_t usual_count) {
    std::uint64_t first = 0;
    std::uint64_t count = usual_count;
    if (const char* chosen = std::getenv("LABELMESH_CAMPAIGN")) std::istringstream(chosen) >> first >> count;
    for (std::uint64_t seed = first; seed < first + count; ++seed) run_once(seed);
    for (const auto& [what, number] : tally_) BOOST_TEST_MESSAGE(fmt::format("tally {} {}", number, what));
  }

 private:
  std::vector<Fault> draw_faults(std::uint64_t seed) const {
    math::Random random(seed + (hosts_ ? 1'000'000 : 0));
    const auto share = [&] { return double(random() % 1000) / 1000; };
    std::vector<Fault> faults(1 + random() % 3);
    for (Fault& fault : faults) {
      fault.stage = &fault == faults.data() ? seed % campaign_stages.size() : random() % campaign_stages.size();
      fault.after = share() * std::array{0.02, 0.01, 0.002, 0.08, 0.001}.at(fault.stage);
      fault.node = random() % campaign_nodes.size();
      fault.kind = std::array{"kill", "kill", "stop", "pause", "partition", "partition", "partition"}.at(
          random() % (hosts_ ? 7 : 4));
      fault.lasts = 1.2 * share();
    }
    std::ranges::stable_sort(faults, {}, &Fault::stage);
    return faults;
  }

  /// The stage that the newest server is in.
  std::size_t stage_now() const {
    const std::string events = cluster_.folder().read("out/events.jsonl");
    const std::size_t since = events.rfind(R"("event":"listening")");
    std::size_t stage = 0;
    for (std::size_t next = 1; next < campaign_stages.size(); ++next)
      if (events.find(R"("stage":")" + campaign_stages[next] + R"(","state":"begin")", since) != std::string::npos)
        stage = next;
    return stage;
  }

  std::string inflict(const Fault& fault, Running& launcher, bool restarts) {
    const std::string& name = campaign_nodes[fault.node];
    pid_t process = 0;
    eventually([&] { return (process = cluster_.pid_of(name)) > 0 || launcher.status(); }, 5);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    // Some stages last a millisecond.
    for (int look = 0; stage_now() < fault.stage && !launcher.status() && std::chrono::steady_clock::now() < deadline;
         ++look)
      let_pass(look < 2000 ? 0.0003 : 0.004);
    let_pass(fault.after);
    // The node may have been restarted meanwhile.
    if (cluster_.folder().read(fmt::format("/proc/{}/cmdline", process)).find(cluster_.file()) == std::string::npos)
      process = cluster_.pid_of(name);
    if (process == 0 || launcher.status()) return "";
    // A remote process ties itself to its ssh connection before it starts a thread. Until then nothing can end it.
    const auto untied = [&] {
      return cluster_.folder().read(fmt::format("/proc/{}/status", process)).find("Threads:\t1\n") != std::string::npos;
    };
    if (hosts_ && fault.kind == "stop" && !eventually([&] { return !untied(); }, 1)) return "";

    if (fault.kind == "partition") {
      hosts_->cut_off(name == "server" ? -1 : int(fault.node % TestHosts::count));
    } else {
      kill(process, fault.kind == "kill" ? SIGKILL : SIGSTOP);
    }
    const std::string& stage = campaign_stages[stage_now()];
    if (fault.kind == "pause" || (fault.kind == "partition" && restarts)) {
      let_pass(fault.lasts);
      if (fault.kind == "partition") hosts_->heal();
      if (fault.kind == "pause" && cluster_.pid_of(name) == process) kill(process, SIGCONT);
    }
    for (const std::string& what :
         {"faults: " + fault.kind, "faults in: " + stage, "faults of: " + name.substr(0, name.find_first_of("012"))})
      ++tally_[what];
    return fmt::format(" {} {} in {};", fault.kind, name, stage);
  }

  void check_files_are_whole() const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(cluster_.folder() / "out")) {
      const std::string name = entry.path().filename();
      if (!entry.is_regular_file() || entry.path().parent_path().filename() == ".checkpoints") continue;
      const std::string content = cluster_.folder().read(entry);
      if (name.find("labels.csv") != std::string::npos) BOOST_TEST(std::ranges::count(content, '\n') == 401, name);
      if (name.find("summary.json") != std::string::npos) BOOST_TEST(io::Json::accept(content), name);
      if (name.find(".csv") != std::string::npos || name == "events.jsonl")
        BOOST_TEST((content.ends_with('\n') || (name == "events.jsonl" && content.empty())), name);
    }
  }

  void run_once(std::uint64_t seed) {
    const bool restarts = seed % 4 != 3;
    remove_all(cluster_.folder() / "out");
    create_directory(cluster_.folder() / "out");
    cluster_.configure(
        fmt::format("[[client]]\nname = 'worker'\n{}\n[faults]\nstraggler_probability = 1\nstraggler_delay = '5ms'\n"
                    "[supervision]\nheartbeat_timeout = '500ms'\ncheckpoint_interval = '20ms'\n{}",
                    hosts_ ? TestHosts::lines()[0] : "",
                    restarts ? "patience = '20s'\nmax_restarts = 20" : "patience = '2s'\nmax_restarts = 0"),
        hosts_ ? TestHosts::lines() : std::vector<std::string>());
    Running launcher =
        hosts_ ? hosts_->labelmesh({"run", cluster_.file()}) : Running({"labelmesh", "run", cluster_.file()});
    std::string story = fmt::format("seed {}:", seed);
    for (const Fault& fault : draw_faults(seed)) story += inflict(fault, launcher, restarts);

    const int status = launcher.wait(restarts ? 60 : 20);
    BOOST_TEST_CONTEXT(story << "\n" << launcher.errors()) {
      // Hosts that are still cut off must clear up by themselves.
      BOOST_TEST(cluster_.leaves_no_process());
      if (hosts_) hosts_->heal();
      if (hosts_) hosts_->fetch_results();
      check_files_are_whole();
      if (status == 0 || restarts) {
        BOOST_TEST(status == 0);
        BOOST_TEST(cluster_.agreement(expected_) >= 0.999);
      } else {
        BOOST_TEST(status == 1);
        BOOST_TEST(contains(launcher.errors(), " error"));
      }
    }
    ++tally_[fmt::format("runs {} restarts: exit {}", restarts ? "with" : "without", status)];
  }

  TestCluster cluster_{{.sites = TestHosts::count, .rows = 1200, .classes = 4}};
  std::vector<std::string> expected_ = cluster_.undisturbed_labels();
  std::optional<TestHosts> hosts_;
  std::map<std::string, int> tally_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(campaign)

BOOST_AUTO_TEST_CASE(local_runs_survive_kills_and_stops) { Campaign(false).run(8); }

BOOST_AUTO_TEST_CASE(runs_on_hosts_survive_partitions_too, *boost::unit_test::precondition(can_make_hosts)) {
  Campaign(true).run(5);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
