#pragma once

#include "math/types.hpp"

namespace labelmesh::math {

/// Who talks to whom. Peers are numbered from 0, and every link works both ways.
class Topology {
 public:
  using Edge = std::pair<int, int>;

  /// An edge that repeats counts once.
  Topology(int peers, const std::vector<Edge>& edges);
  static Topology ring(int peers);
  static Topology complete(int peers);
  /// A ring in random order with half as many random chords: three links a peer, and no peer whose loss cuts it.
  static Topology random(int peers, std::uint64_t seed);
  /// Three rings in random order: up to six links a peer, over which averaging is about as quick for any number of
  /// peers.
  static Topology expander(int peers, std::uint64_t seed);

  int peers() const { return static_cast<int>(neighbours_.size()); }
  const std::vector<int>& neighbours(int peer) const { return neighbours_[peer]; }

  /// The Metropolis weight of a link. A peer keeps the rest for itself, so the weights are doubly stochastic, and
  /// stay so whichever links fail.
  float weight(int a, int b) const;

  /// The groups of peers that can reach each other.
  std::vector<std::vector<int>> parts() const;

  /// The most links that news must cross.
  int diameter() const;

 private:
  /// The number of links to each peer; -1 if there is no way.
  std::vector<int> hops_from(int peer) const;

  std::vector<std::vector<int>> neighbours_;
};

/// For links that come and go: whether this one is away in this round. Both ends get the same answer.
bool link_is_away(int a, int b, std::int64_t round, double chance, std::uint64_t seed);

}  // namespace labelmesh::math
