#pragma once

#include <deque>

#include "actors/server/server_node.hpp"
#include "pipeline/executor.hpp"

namespace labelmesh::actors {

/// The bridge between one job's thread, which blocks, and the actors, which must not.
class ClusterExecutor final : public pipeline::Executor, public std::enable_shared_from_this<ClusterExecutor> {
 public:
  explicit ClusterExecutor(ServerNode& shared) : shared_(shared) {}

  // For the job's thread.
  void proceed() override;
  std::uint64_t ask(const std::string& client, messages::Request request, bool essential) override;
  std::optional<Answered> next_answer(Seconds timeout) override;
  void withdraw(std::uint64_t ticket) override;
  void limit_answers(std::uint64_t bytes) override;
  pipeline::Searchers searchers() override;
  void encode(messages::Encode operation) override;
  messages::Round multiply(Index round, const Matrix& x) override;

  // For the server actor.
  void stop();
  /// After the job was paused or resumed.
  void wake();
  /// The encoder or the decoder has lost what it was told.
  void repeat();
  /// `complete` says that no worker is still on its way in.
  void set_searchers(pipeline::Searchers searchers, bool complete);

 private:
  void change(const std::function<void()>& how);
  void await_workers();

  ServerNode& shared_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopped_ = false;
  bool repeat_ = false;
  bool complete_ = false;
  pipeline::Searchers searchers_;
  std::deque<Answered> answers_;
  std::optional<messages::Round> round_;
  messages::Encode encoded_;
  Time began_ = now();
};

}  // namespace labelmesh::actors
