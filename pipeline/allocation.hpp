#pragma once

#include <map>

#include "config/cluster.hpp"
#include "messages/local.hpp"

namespace labelmesh::pipeline {

/// Decides who holds shares of an operator, under which code, and when that has to change.
class Allocation {
 public:
  explicit Allocation(const config::Cluster& cluster)
      : cluster_(cluster), scheme_(cluster.coding.scheme), k_(cluster.coding.k) {}

  config::Scheme scheme() const { return scheme_; }
  void set_scheme(config::Scheme scheme) { scheme_ = scheme; }
  void set_k(std::optional<std::int64_t> k) { k_ = k; }

  /// Those of the `present` nodes that may hold a share. The server's own worker serves only if nobody else can.
  std::vector<std::string> eligible(const std::vector<std::string>& present, const math::Encodable& source) const;

  /// Why the encoding no longer suits these eligible nodes; or nothing. It suits as long as it decodes without those
  /// who have gone, leaves nobody idle, and agrees with what was learnt.
  std::optional<std::string> objection(const messages::Encoding& encoding,
                                       const std::vector<std::string>& eligible) const;

  /// k, among so many holders.
  Index needed(Index holders) const;

  math::Layout layout(Index size, const std::vector<std::string>& holders) const;

  /// Learns the holders' speeds, and the k that `auto` should stand for, from the replies under an encoding.
  void learn(const messages::Timings& timings);

 private:
  void learn_speeds(const std::vector<std::string>& holders, const std::vector<double>& speeds);

  const config::Cluster& cluster_;
  config::Scheme scheme_;
  std::optional<std::int64_t> k_;
  std::optional<Index> spares_;           ///< learnt
  std::map<std::string, double> speeds_;  ///< learnt; 1 if absent
  Index rounds_to_judge_ = 16;            ///< under one encoding, before the speeds may change
};

math::Workload workload_of(const messages::Encoding& encoding, Index columns);

/// How many of these holders run on each core of the server's host.
double holders_per_core(const config::Cluster& cluster, const std::vector<std::string>& holders);

}  // namespace labelmesh::pipeline
