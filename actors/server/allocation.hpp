#pragma once

#include "config/cluster.hpp"
#include "messages/local.hpp"

namespace labelmesh::actors {

/// Decides who holds shares of an operator, under which code, and when that has to change.
class Allocation {
 public:
  explicit Allocation(const config::Cluster& cluster) : cluster_(cluster), k_(cluster.coding.k) {}

  void set_k(std::optional<std::int64_t> k) { k_ = k; }

  /// Those of the `present` nodes that may hold a share. The server's own worker serves only if nobody else can.
  std::vector<std::string> eligible(const std::vector<std::string>& present, const math::Encodable& source) const;

  /// Why the encoding no longer suits these eligible nodes; or nothing. It suits as long as it decodes without those
  /// who have gone, and leaves nobody idle.
  std::optional<std::string> objection(const messages::Encoding& encoding, const std::vector<std::string>& eligible) const;

  math::Layout layout(Index size, const std::vector<std::string>& holders) const;

 private:
  Index needed(Index holders) const;

  const config::Cluster& cluster_;
  std::optional<std::int64_t> k_;
};

}  // namespace labelmesh::actors
