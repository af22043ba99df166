#pragma once

#include <deque>

#include "actors/job/crew.hpp"
#include "actors/server/server_node.hpp"

namespace labelmesh::actors {

/// The bridge between one job's thread, which blocks, and the actors, which must not.
class ClusterCrew final : public Crew, public std::enable_shared_from_this<ClusterCrew> {
 public:
  explicit ClusterCrew(ServerNode& shared) : shared_(shared) {}

  // For the job's thread.
  void proceed() override;
  std::uint64_t ask(const std::string& client, messages::Errand errand, bool essential) override;
  std::optional<Answered> next_answer(Seconds timeout) override;
  void withdraw(std::uint64_t ticket) override;
  Searchers searchers() override;
  void encode(messages::Encode operation) override;
  messages::Round multiply(Index round, const Matrix& x) override;

  // For the server actor.
  void stop();
  /// After the job was paused or resumed.
  void wake();
  /// The encoder or the decoder has lost what it was told.
  void repeat();
  /// `complete` says that no worker is still on its way in.
  void set_searchers(Searchers searchers, bool complete);

 private:
  void change(const std::function<void()>& how);
  void await_workers();

  ServerNode& shared_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopped_ = false;
  bool repeat_ = false;
  bool complete_ = false;
  Searchers searchers_;
  std::deque<Answered> answers_;
  std::optional<messages::Round> round_;
  messages::Encode encoded_;
  Time began_ = now();
};

}  // namespace labelmesh::actors
