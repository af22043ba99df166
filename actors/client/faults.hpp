#pragma once

#include "config/cluster.hpp"
#include "io/clock.hpp"
#include "math/random.hpp"

namespace labelmesh::actors {

/// What a client does to its own replies in an experiment or a drill.
class InjectedFaults {
 public:
  InjectedFaults(const config::Cluster& cluster, const config::Client& client);

  /// How long to hold the next reply back, for a share that is this fraction of the operator.
  Seconds next_delay(double fraction);

  void set_delay(Seconds delay) { delay_ = delay; }

 private:
  config::Faults faults_;
  Seconds delay_;
  math::Random random_;
};

void corrupt(Matrix& product, config::Corruption how);

}  // namespace labelmesh::actors
