#include "actors/node.hpp"

#include <fstream>

#include <pwd.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "io/trust/site_key.hpp"
#include "math/parallel.hpp"

namespace labelmesh::actors {
namespace {

const auto& log_tail() {
  static const auto tail = std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(200);
  return tail;
}

}  // namespace

Node::Node(config::Cluster cluster, std::string name, io::Kit kit, Launch launch)
    : cluster(std::move(cluster)),
      name(std::move(name)),
      kit(std::move(kit)),
      launch(std::move(launch)),
      process(io::random_number()) {}

int Node::threads_for(const config::Client& client) const {
  return int(client.threads.value_or((math::usable_cores() + launch.neighbours - 1) / launch.neighbours));
}

messages::Hello Node::hello(std::int64_t actor_restarts, int threads) const {
  return {launch.run,
          process,
          getpid(),
          actor_restarts,
          launch.restarts,
          threads,
          config::shared_settings(cluster.settings),
          this_machine(),
          launch.job == JobKind::train};
}

void Node::finish(int status) {
  const std::scoped_lock lock(mutex_);
  if (!status_) status_ = status;
  finished_.notify_all();
}

int Node::wait_for_finish() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [this] { return status_.has_value(); });
  return *status_;
}

const std::string& this_machine() {
  static const std::string id = [] {
    std::string text;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> text;
    return text;
  }();
  return id;
}

std::string this_user() {
  utsname host{};
  uname(&host);
  const passwd* user = getpwuid(geteuid());
  return fmt::format("{}@{}", user ? user->pw_name : std::to_string(geteuid()), host.nodename);
}

void start_logging(const std::string& name) {
  const spdlog::sinks_init_list sinks{std::make_shared<spdlog::sinks::stderr_sink_mt>(), log_tail()};
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(name, sinks));
  spdlog::set_pattern("%H:%M:%S.%e %-7l %n: %v");
}

std::vector<std::string> recent_log() {
  auto lines = log_tail()->last_formatted();
  for (std::string& line : lines) line.pop_back();
  return lines;
}

}  // namespace labelmesh::actors
