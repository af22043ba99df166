#include "tests/system/hosts/saboteur.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "math/random.hpp"

namespace labelmesh::test {
namespace {

const std::vector<std::string> campaign_nodes{"site0", "site1", "site2", "server", "server", "worker"};

}  // namespace

const std::vector<std::string>& Saboteur::stages() const {
  static const std::vector<std::string> labelling{"start", "completion", "graph", "propagation", "delivery"};
  static const std::vector<std::string> training{"start", "agreement", "training", "validation"};
  return trains ? training : labelling;
}

std::vector<Saboteur::Fault> Saboteur::draw_faults(std::uint64_t seed) const {
  math::Random random(seed + (hosts ? 1'000'000 : 0));
  const auto share = [&] { return double(random() % 1000) / 1000; };
  const auto lengths = trains ? std::vector{0.02, 0.02, 0.1, 0.1} : std::vector{0.02, 0.01, 0.002, 0.08, 0.01};
  const std::array kinds{"kill",  "kill",      "stop",      "pause",     "crash",
                         "crash", "full disk", "partition", "partition", "partition"};
  std::vector<Fault> faults(1 + random() % 3);
  for (Fault& fault : faults) {
    const bool at_release = aims_at_release && &fault == faults.data();
    fault.stage = at_release ? 0 : random() % stages().size();
    fault.after = share() * (at_release ? 0.008 : lengths.at(fault.stage));
    fault.node = random() % (at_release ? TestHosts::count : campaign_nodes.size() - trains);
    fault.kind = at_release ? std::array{"kill", "full disk"}.at(random() % 2) : kinds.at(random() % (hosts ? 10 : 7));
    fault.lasts = 1.2 * share();
    fault.which = random() % 8000;
  }
  std::ranges::stable_sort(faults, {}, &Fault::stage);
  return faults;
}

std::size_t Saboteur::stage_now() const {
  const std::string events = cluster.folder().read("out/events.jsonl");
  const std::size_t since = events.rfind(R"("event":"start")");
  std::size_t stage = 0;
  for (std::size_t next = 1; next < stages().size(); ++next)
    if (events.find(R"("stage":")" + stages()[next] + R"(","state":"begin")", since) != std::string::npos) stage = next;
  return stage;
}

pid_t Saboteur::await_moment(const Fault& fault) {
  const std::string& name = campaign_nodes[fault.node];
  pid_t process = 0;
  eventually([&] { return (process = cluster.pid_of(name)) > 0 || launcher.status(); }, 5);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  const auto is_over = [&] { return launcher.status() || !cluster.events("finished").empty(); };
  // Some stages last a millisecond.
  for (int look = 0; stage_now() < fault.stage && !is_over() && std::chrono::steady_clock::now() < deadline; ++look)
    let_pass(look < 2000 ? 0.0003 : 0.004);
  let_pass(fault.after);
  // The node may have been restarted meanwhile.
  if (cluster.folder().read(fmt::format("/proc/{}/cmdline", process)).find(cluster.file()) == std::string::npos)
    process = cluster.pid_of(name);
  // A remote process ties itself to its ssh connection before it starts a thread. Until then nothing can end it.
  const auto untied = [&] {
    return cluster.folder().read(fmt::format("/proc/{}/status", process)).find("Threads:\t1\n") != std::string::npos;
  };
  if (launcher.status() || (hosts && fault.kind == "stop" && !eventually([&] { return !untied(); }, 1))) return 0;
  return process;
}

std::string Saboteur::inflict(const Fault& fault) {
  const pid_t process = await_moment(fault);
  if (process == 0) return "";
  const std::string& name = campaign_nodes[fault.node];
  std::string target = name;
  if (fault.kind == "partition") {
    hosts->cut_off(name == "server" ? -1 : name == "worker" ? 0 : int(fault.node));
  } else if (fault.kind == "crash") {
    const auto actors =
        trains ? std::vector{"monitor", "watcher"} : std::vector{"monitor", "server", "encoder", "decoder", "worker"};
    if (name == "server") target = fmt::format("server/{}", actors.at(fault.which % actors.size()));
    // A monitor that crashes may not have answered.
    if (tell("crash " + target) != 0 && target != "server/monitor") return "";
  } else if (fault.kind == "full disk") {
    // The process may write no file beyond this size: a write is cut short there, and the next one ends the process.
    const rlimit limit{fault.which, fault.which};
    const rlimit none{};
    prlimit(process, RLIMIT_CORE, &none, nullptr);
    prlimit(process, RLIMIT_FSIZE, &limit, nullptr);
  } else {
    kill(process, fault.kind == "kill" ? SIGKILL : SIGSTOP);
  }
  const std::string& stage = stages()[stage_now()];
  if (fault.kind == "pause" || (fault.kind == "partition" && restarts)) {
    let_pass(fault.lasts);
    if (fault.kind == "partition") hosts->heal();
    if (fault.kind == "pause" && cluster.pid_of(name) == process) kill(process, SIGCONT);
  }
  for (const std::string& what :
       {"faults: " + fault.kind, "faults in: " + stage, "faults of: " + target.substr(0, target.find_first_of("012"))})
    ++tally[what];
  return fmt::format(" {} {} in {};", fault.kind, target, stage);
}

std::string Saboteur::strike(std::uint64_t seed) {
  std::string story;
  for (const Fault& fault : draw_faults(seed)) story += inflict(fault);
  if (story.empty()) ++tally["runs that had ended before any fault"];
  return story;
}

}  // namespace labelmesh::test
