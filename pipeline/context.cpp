#include "pipeline/context.hpp"

#include <map>

#include <spdlog/spdlog.h>

namespace labelmesh::pipeline {
namespace {

/// The settings that bear on the labels. The others may change between a crash and the restart.
bool shapes_result(const config::Setting& setting) {
  const std::string& key = setting.key;
  // Checkpoints of 0.3.0 were made without these keys.
  if (key == "data.subject_column") return !setting.value.empty();
  if (key == "propagation.learners") return setting.value != "auto";
  if (key == "data.missing_codes" || key == "data.real_values") return setting.value != "[]";
  for (const auto* table : {"data.", "completion.", "graph.", "propagation."})
    if (key.starts_with(table)) return key != "propagation.max_rounds";
  return key == "job.task" || key == "job.seed";
}

}  // namespace

JobContext::JobContext(const config::Cluster& cluster, Executor& executor, EventSink emit,
                       std::filesystem::path checkpoint_folder)
    : cluster(cluster),
      executor(executor),
      emit(std::move(emit)),
      sites(cluster.site_names()),
      checkpoint_folder_(std::move(checkpoint_folder)),
      fingerprints_(sites.size()) {}

Time JobContext::begin(const std::string& name) {
  executor.proceed();
  emit(StageBegan{name});
  return now();
}

void JobContext::end(const std::string& name, Time start) {
  emit(StageEnded{name, summary.seconds.emplace_back(name, seconds_since(start)).second});
}

std::vector<messages::Reply> JobContext::exchange(std::span<const std::string> names,
                                                  const std::function<messages::RequestBody(std::size_t)>& request) {
  std::map<std::uint64_t, std::size_t> open;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto site = std::ranges::find(sites, names[i]);
    open[executor.ask(names[i], {0, site == sites.end() ? 0 : fingerprints_[site - sites.begin()], request(i)}, true)] =
        i;
  }
  std::vector<messages::Reply> replies(names.size());
  while (!open.empty()) {
    auto answered = executor.next_answer(std::chrono::hours(1));
    const auto asked = answered ? open.find(answered->ticket) : open.end();
    if (asked == open.end()) continue;
    if (const auto* failure = std::get_if<messages::Failure>(&answered->reply)) {
      const std::string text = failure->of_all_sites
                                   ? failure->reason
                                   : fmt::format("at site {}: {}", names[asked->second], failure->reason);
      if (failure->bad_input) throw InputError("{}", text);
      throw std::runtime_error(text);
    }
    replies[asked->second] = std::move(answered->reply);
    open.erase(asked);
  }
  return replies;
}

void JobContext::set_fingerprints(std::vector<std::uint64_t> fingerprints) {
  fingerprints_ = std::move(fingerprints);
  std::vector<config::Setting> settings = cluster.settings;
  std::erase_if(settings, [](const config::Setting& setting) { return !shapes_result(setting); });
  if (!checkpoint_folder_.empty())
    checkpoints_.emplace(checkpoint_folder_, io::checksum(io::pack(settings), io::checksum(io::pack(fingerprints_))));
}

void JobContext::note_resumed(const std::string& name) {
  summary.resumed.push_back(name);
  emit(Resumed{name});
}

void JobContext::in_background(std::function<void()> save) {
  if (!checkpoints_) return;
  saving_ = std::async(std::launch::async, [earlier = std::move(saving_), save = std::move(save)]() mutable {
    if (earlier.valid()) earlier.get();
    try {
      std::exchange(save, nullptr)();
    } catch (const std::exception& error) {
      spdlog::warn("going on without a checkpoint: {}", error.what());
    }
  });
}

}  // namespace labelmesh::pipeline
