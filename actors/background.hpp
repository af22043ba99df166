#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "io/clock.hpp"

namespace labelmesh::actors {

/// A thread on which an actor computes or waits, as a long handler would block other actors. Tasks run in order.
class Background {
 public:
  Background();
  ~Background() { stop(); }

  void run(std::function<void()> task);

  /// For a task: sleeps, and returns false if it was cut short by `stop`.
  bool sleep(Seconds time);

  /// The processor time that the thread has had. It stands still while a task is blocked.
  Seconds busy_time();

  /// Drops the waiting tasks, and waits for the running one.
  void stop();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace labelmesh::actors
