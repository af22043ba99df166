#pragma once

#include <deque>

#include "io/clock.hpp"

namespace labelmesh::actors {

/// When to start a failed actor or process again: soon at first, later with each failure, and not at all once it has
/// failed too often within a minute.
class RestartPolicy {
 public:
  explicit RestartPolicy(std::int64_t limit) : limit_(limit) {}

  /// The time to wait before the restart, or nothing to give up.
  std::optional<Seconds> after_failure(Time when);

 private:
  std::int64_t limit_;
  std::deque<Time> failures_;
};

}  // namespace labelmesh::actors
