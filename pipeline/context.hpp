#pragma once

#include <future>

#include "io/checkpoints.hpp"
#include "pipeline/events.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/summary.hpp"

namespace labelmesh::pipeline {

struct Outcome;

/// What the stages of one job share.
class JobContext {
 public:
  /// With no `checkpoint_folder`, nothing is saved.
  JobContext(const config::Cluster& cluster, Executor& executor, EventSink emit,
             std::filesystem::path checkpoint_folder);

  const config::Cluster& cluster;
  Executor& executor;
  const EventSink emit;
  const std::vector<std::string> sites;
  Summary summary;             ///< each stage adds what it knows
  Outcome* earlier = nullptr;  ///< on a standing cluster: of the last job that succeeded, which this one replaces

  /// Runs a stage between two events, and adds its time to the summary.
  template <class Work>
  auto stage(const std::string& name, Work&& work) {
    const Time start = begin(name);
    auto result = work();
    end(name, start);
    return result;
  }

  /// Puts `request(i)` to the i-th of the named clients, and waits for all replies. Throws if one fails.
  template <class MakeRequest>
  auto ask(std::span<const std::string> names, MakeRequest&& request) {
    using Reply = typename std::invoke_result_t<MakeRequest, std::size_t>::Reply;
    std::vector<Reply> replies;
    for (auto& reply : exchange(names, request)) replies.push_back(std::get<Reply>(std::move(reply)));
    return replies;
  }

  /// Puts the same request to every site.
  template <class Body>
  auto ask_sites(const Body& request) {
    return ask(sites, [&](std::size_t) { return request; });
  }

  /// From now on, sites must keep these files, and checkpoints count if they were made from them.
  void set_fingerprints(std::vector<std::uint64_t> fingerprints);

  /// Loads the value from its checkpoint, or computes it and saves it while the job goes on.
  template <class T, class Compute>
  std::shared_ptr<const T> checkpointed(const std::string& name, Compute&& compute) {
    if (auto saved = resume<T>(name)) return std::make_shared<T>(std::move(*saved));
    std::shared_ptr<const T> value = std::make_shared<T>(compute());
    save(name, value);
    return value;
  }

  template <class T>
  std::optional<T> resume(const std::string& name) {
    auto saved = checkpoints_ ? checkpoints_->load<T>(name) : std::nullopt;
    if (saved) note_resumed(name);
    return saved;
  }

  template <class T>
  void save(const std::string& name, std::shared_ptr<const T> value) {
    in_background([this, name, value = std::move(value)] { checkpoints_->save(name, *value); });
  }

 private:
  std::vector<messages::Reply> exchange(std::span<const std::string> names,
                                        const std::function<messages::RequestBody(std::size_t)>& request);
  Time begin(const std::string& name);
  void end(const std::string& name, Time start);
  void note_resumed(const std::string& name);
  void in_background(std::function<void()> save);

  std::filesystem::path checkpoint_folder_;
  std::vector<std::uint64_t> fingerprints_;
  std::optional<io::Checkpoints> checkpoints_;
  std::future<void> saving_;
};

}  // namespace labelmesh::pipeline
