#pragma once

#include <utility>

#include "io/clock.hpp"

namespace labelmesh::actors {

/// Judges the silence of peers at regular ticks.
class Watch {
 public:
  explicit Watch(Seconds timeout, std::size_t clients = 0) : timeout_(timeout), clients_(clients) {}

  /// Of ticks, and of heartbeats. With many clients they are rarer, as the server hears them all.
  Seconds interval() const { return std::min(timeout_ / 5, std::max(Seconds(0.25), Seconds(0.005) * clients_)); }

  /// Whether silence can be judged now. If this process has itself been stalled, it has yet to read what came.
  bool tick(Time time) { return time - std::exchange(last_tick_, time) < timeout_ / 2; }

  bool too_long(Seconds silence) const { return silence > timeout_; }

 private:
  Seconds timeout_;
  std::size_t clients_;
  Time last_tick_;
};

}  // namespace labelmesh::actors
