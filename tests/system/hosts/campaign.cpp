#include "tests/system/hosts/campaign.hpp"

#include <numeric>

#include "io/answers/answers.hpp"
#include "io/journal.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/study.hpp"

namespace labelmesh::test {
namespace {

/// Skips rows on a site's review page as fast as it can, which changes no label, and prints a line for each answer that
/// is acknowledged.
constexpr auto skipping_script = R"py(
import json, re, sys, urllib.request
def call(action, body=None):
    with urllib.request.urlopen(sys.argv[1].replace("/?", f"/{action}?"), body) as reply:
        return re.search(r'data-ticket="(\w+)', json.load(reply)["question"])[1]
ticket = call("state")
for _ in range(300):
    ticket = call("skip", f"ticket={ticket}".encode())
    print(flush=True)
)py";

/// Kills the page in the midst of its answers. None that it has acknowledged may be lost.
void kill_a_busy_review_page(const TestCluster& cluster, std::uint64_t seed) {
  Running page({"labelmesh", "review", cluster.file(), "site0"});
  BOOST_TEST_REQUIRE(eventually([&] { return page.output().ends_with('\n'); }), page.errors());
  Running person({"python3", "-c", skipping_script, page.output().substr(5, page.output().find('\n') - 5)});
  BOOST_TEST_REQUIRE(eventually([&] { return person.output().size() > seed % 7; }), person.errors());
  let_pass(1e-5 * double(seed % 211));
  page.signal(SIGKILL);
  page.wait();
  person.wait();
  const std::size_t stored = io::read_answers(cluster.folder() / "site-groups/site0.answers.jsonl").size();
  BOOST_TEST((stored == person.output().size() || stored == person.output().size() + 1));
}

}  // namespace

Campaign::Campaign(bool on_hosts) {
  for (int site = 0; site < TestHosts::count; ++site) groups_.push_back(io::read_file(groups_of(site)));
  BOOST_TEST_REQUIRE(run_labelmesh({"train", cluster_.file()}).status == 0);
  expected_predictions_ = predictions();
  if (on_hosts) hosts_.emplace(cluster_);
}

void Campaign::run(std::uint64_t usual_count) {
  std::uint64_t first = 0;
  std::uint64_t count = usual_count;
  if (const char* chosen = std::getenv("LABELMESH_CAMPAIGN")) std::istringstream(chosen) >> first >> count;
  for (std::uint64_t seed = first; seed < first + count; ++seed) run_once(seed);
  for (const auto& [what, number] : tally_) BOOST_TEST_MESSAGE(fmt::format("tally {} {}", number, what));
}

Running Campaign::labelmesh(const std::vector<std::string>& arguments) const {
  if (hosts_) return hosts_->labelmesh(arguments);
  std::vector<std::string> command = arguments;
  command.insert(command.begin(), "labelmesh");
  return Running(command);
}

std::filesystem::path Campaign::groups_of(int site) const {
  return (hosts_ ? hosts_->folder_of(site) : cluster_.folder().path()) / fmt::format("site-groups/site{}.groups", site);
}

void Campaign::configure(bool restarts) const {
  cluster_.configure(
      fmt::format("[[client]]\nname = 'worker'\n{}\n[faults]\nstraggler_probability = 1\nstraggler_delay = '5ms'\n"
                  "[supervision]\nheartbeat_timeout = '500ms'\ncheckpoint_interval = '20ms'\n{}",
                  hosts_ ? TestHosts::lines()[0] : "",
                  restarts ? "patience = '20s'\nmax_restarts = 20" : "patience = '2s'\nmax_restarts = 0"),
      hosts_ ? TestHosts::lines() : std::vector<std::string>());
}

/// The labels that the first site's model gives the second's rows.
std::vector<std::string> Campaign::predictions() const {
  const Finished finished =
      run_labelmesh({"predict", cluster_.folder() / "out/site0/model.json", cluster_.folder() / "site1.csv"});
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  return parse_columns(finished.output).at("label");
}

void Campaign::check_files_are_whole() const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cluster_.folder() / "out")) {
    const std::string name = entry.path().filename();
    if (!entry.is_regular_file() || entry.path().parent_path().filename() == ".checkpoints") continue;
    const std::string content = cluster_.folder().read(entry);
    if (name.find("labels.csv") != std::string::npos) BOOST_TEST(std::ranges::count(content, '\n') == 401, name);
    if (name.ends_with(".json")) BOOST_TEST(io::Json::accept(content), name);
    if (name.find(".csv") != std::string::npos || name == "events.jsonl")
      BOOST_TEST((content.ends_with('\n') || (name == "events.jsonl" && content.empty())), name);
    if (name.ends_with(".jsonl")) BOOST_CHECK_NO_THROW(io::read_records(entry, [](const io::Json&) {}));
  }
}

void Campaign::check_groups(bool may_be_missing) const {
  for (int site = 0; site < TestHosts::count; ++site) {
    const std::string audit = cluster_.folder().read(fmt::format("out/site{}/audit.jsonl", site));
    if (may_be_missing && !exists(groups_of(site)))
      BOOST_TEST(!contains(audit, R"("event":"release")"), "nothing may leave before the groups are stored");
    else
      BOOST_TEST((cluster_.folder().read(groups_of(site)) == groups_[site]), "the groups of site" << site);
  }
}

/// Stops a standing cluster once its job has ended. Commands may be lost to a fault, and are then given again.
int Campaign::finish_standing(Running& launcher) const {
  const auto ask = [&](const std::string& command) {
    Running console = labelmesh({"monitor", cluster_.file(), "--timeout", "1", "--json", "-c", command});
    eventually([&] { return console.status() || launcher.status(); });
    return console.output();
  };
  // The file of events would not do: a server that dies while it writes the report runs the job again.
  if (!eventually([&] { return launcher.status() || contains(ask("status"), R"("stage":"finished")"); })) return -1;
  eventually([&] {
    ask("stop");
    return launcher.wait(0.1) >= 0;
  });
  return launcher.wait(0);
}

void Campaign::run_once(std::uint64_t seed) {
  const std::array names{"labelling", "first release", "training", "standing", "answers"};
  // The review page is the same wherever the cluster runs.
  const auto scenario = Scenario(seed % (hosts_ ? names.size() - 1 : names.size()));
  const bool restarts = seed % 3 != 2 || seed % 7 < 2;
  const bool trains = scenario == Scenario::training;
  const bool stands = scenario >= Scenario::standing;
  remove_all(cluster_.folder() / "out");
  create_directory(cluster_.folder() / "out");
  remove(cluster_.folder() / "site-groups/site0.answers.jsonl");
  for (int site = 0; site < TestHosts::count; ++site) {
    remove(groups_of(site));
    if (scenario != Scenario::first_release) io::write_file(groups_of(site), groups_[site]);
  }
  configure(restarts);

  std::vector<std::string> command{trains ? "train" : "run", cluster_.file()};
  if (stands) command.emplace_back("--stay");
  Running launcher = labelmesh(command);
  const auto tell = [this](const std::string& words) {
    return labelmesh({"monitor", cluster_.file(), "--timeout", "1", "-c", words}).wait();
  };
  if (stands) BOOST_TEST_REQUIRE(cluster_.await("finished", {{"exit_status", 0}}), launcher.errors());
  if (scenario == Scenario::answers) kill_a_busy_review_page(cluster_, seed);
  if (stands) BOOST_TEST_REQUIRE(eventually([&] { return tell("start") == 0; }), launcher.errors());
  Saboteur saboteur{cluster_, hosts_ ? &*hosts_ : nullptr,         launcher, tally_, tell,
                    trains,   scenario == Scenario::first_release, restarts};
  const std::string story = saboteur.strike(seed);

  const int status = stands ? finish_standing(launcher) : launcher.wait(restarts ? 60 : 20);
  BOOST_TEST_CONTEXT("seed " << seed << ", " << names.at(std::size_t(scenario)) << ":" << story << "\n"
                             << launcher.errors()) {
    // Hosts that are still cut off must clear up by themselves.
    BOOST_TEST(cluster_.leaves_no_process());
    if (hosts_) hosts_->heal();
    if (hosts_) hosts_->fetch_results();
    check_files_are_whole();
    check_groups(scenario == Scenario::first_release && status != 0);
    // A disk stays full for a process that outlives its first short write, and peers wait only briefly for one that is
    // away at their end.
    const bool may_fail = !restarts || contains(launcher.errors(), "No space left on device") ||
                          contains(launcher.errors(), "did not finish, so the others' models may lack");
    if (status != 0 && may_fail) {
      BOOST_TEST(status == 1);
      BOOST_TEST(contains(launcher.errors(), " error"));
    } else if (status != 0 || !trains) {
      BOOST_TEST(status == 0);
      BOOST_TEST(cluster_.agreement(expected_) >= 0.999);
    } else {
      // Peers go on while one is away, so their model is near the undisturbed one, and not the same.
      const auto found = predictions();
      const int same = std::inner_product(found.begin(), found.end(), expected_predictions_.begin(), 0, std::plus(),
                                          std::equal_to());
      BOOST_TEST(same >= 0.98 * double(found.size()));
    }
  }
  ++tally_[fmt::format("runs of {} {} restarts: exit {}", names.at(std::size_t(scenario)),
                       restarts ? "with" : "without", status)];
}

}  // namespace labelmesh::test
