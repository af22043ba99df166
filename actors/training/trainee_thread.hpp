#pragma once

#include <atomic>

#include "actors/background.hpp"
#include "actors/client/faults.hpp"
#include "actors/node.hpp"
#include "pipeline/training/trainee.hpp"

namespace labelmesh::actors {

/// Runs a Trainee off the scheduler, on a clock that stands still while an operator has paused the job.
class TraineeThread {
 public:
  /// Takes what the trainee has to say, and how soon it wants to be woken. It is called on the thread.
  using Deliver = std::function<void(pipeline::Trainee::Output, Seconds)>;

  TraineeThread(const Node& node, int threads, pipeline::SourceLoader load, Deliver deliver);
  void stop() { thread_.stop(); }

  /// For `load`: as Background::sleep.
  bool sleep(Seconds time) { return thread_.sleep(time); }

  void connect(int neighbour);
  void disconnect(int neighbour);
  void receive(int neighbour, pipeline::Trainee::Message message);
  void wake();
  void pause(bool paused);
  void set_delay(Seconds delay);
  void accept_model() const { trainee_.accept_model(); }

 private:
  /// Applies a change, and then lets the trainee work once all waiting changes are in.
  void apply(std::function<void()> change);
  void work();
  double clock() const { return (paused_at_.value_or(now()) - origin_).count(); }

  pipeline::Trainee trainee_;
  int threads_;
  Deliver deliver_;
  InjectedFaults faults_;
  Time origin_ = now();
  std::optional<Time> paused_at_;
  double alarm_ = INFINITY;  ///< the earliest time that it has asked to be woken at, since it last was
  std::int64_t delayed_round_ = -1;
  std::atomic<int> waiting_changes_{0};
  Background thread_;
};

}  // namespace labelmesh::actors
