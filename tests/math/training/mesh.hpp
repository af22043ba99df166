#pragma once

#include <functional>
#include <map>

#include "math/random.hpp"
#include "math/training/peer.hpp"

namespace labelmesh::test {

/// Peers in one process, over a fake transport with a clock of its own.
class Mesh {
 public:
  static constexpr double tick = 1e-3;

  Mesh(std::vector<math::Cost*> costs, math::Topology topology, math::PeerOptions options, const Vector& start)
      : peers(costs.size()),
        frozen(costs.size()),
        costs_(std::move(costs)),
        topology_(std::move(topology)),
        options_(std::move(options)) {
    for (int peer = 0; peer < topology_.peers(); ++peer) revive(peer, {start});
  }

  void kill(int peer) {
    peers[peer].reset();
    std::erase_if(in_flight_, [&](const auto& entry) { return entry.second.from == peer || entry.second.to == peer; });
    for (const int other : topology_.neighbours(peer))
      if (peers[other]) peers[other]->disconnect(peer);
  }

  void revive(int peer, const math::Peer::Memory& memory) {
    peers[peer] = std::make_unique<math::Peer>(*costs_[peer], topology_, peer, options_, memory, now);
    for (const int other : topology_.neighbours(peer))
      if (peers[other]) {
        peers[other]->connect(peer);
        peers[peer]->connect(other);
      }
  }

  /// Delivers what is due, and lets each peer begin or end a round.
  void step() {
    now += tick;
    for (; !in_flight_.empty() && in_flight_.begin()->first <= now; in_flight_.erase(in_flight_.begin())) {
      auto& letter = in_flight_.begin()->second;
      if (peers[letter.to]) peers[letter.to]->receive(letter.from, std::move(letter.share), now);
    }
    for (int peer = 0; peer < topology_.peers(); ++peer) {
      if (!peers[peer] || frozen[peer]) continue;
      peers[peer]->advance(now);
      for (auto& [to, share] : peers[peer]->take_outbox())
        if (draw() >= loss) in_flight_.emplace(now + jitter * draw(), Letter{peer, to, std::move(share)});
    }
  }

  /// Runs until `condition` holds, or all running peers have stopped. Returns false if neither happens in time.
  bool run(const std::function<bool()>& condition = [] { return false; }) {
    for (const double end = now + 600; now < end; step()) {
      bool stopped = true;
      for (std::size_t peer = 0; peer < peers.size(); ++peer)
        if (peers[peer] && !frozen[peer] && peers[peer]->verdict() == math::Verdict::none) stopped = false;
      if (condition() || stopped) return true;
    }
    return false;
  }

  /// Holds back the peers that are ahead, until all stand between the same two rounds.
  void align() {
    const auto round = peers[0]->memory().round + topology_.peers();
    run([&] {
      for (std::size_t i = 0; i < peers.size(); ++i) frozen[i] = peers[i]->memory().round >= round;
      return false;
    });
    frozen.assign(peers.size(), false);
  }

  bool run_to_step(std::int64_t steps, int peer = 0) {
    return run([&] { return peers[peer]->memory().steps >= steps; });
  }

  std::vector<std::unique_ptr<math::Peer>> peers;  ///< null if dead
  std::vector<bool> frozen;
  double now = 0;
  double loss = 0;    ///< the chance that a share is lost
  double jitter = 0;  ///< the longest delay of a share, which reorders them

 private:
  struct Letter {
    int from;
    int to;
    math::PeerShare share;
  };

  double draw() { return static_cast<double>(random_()) * 0x1p-64; }

  std::vector<math::Cost*> costs_;
  math::Topology topology_;
  math::PeerOptions options_;
  std::multimap<double, Letter> in_flight_;
  math::Random random_{7};
};

}  // namespace labelmesh::test
