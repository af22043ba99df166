#include "math/training/topology.hpp"

#include <algorithm>
#include <numeric>

#include "math/random.hpp"

namespace labelmesh::math {
namespace {

/// For each stride, a ring in random order: whole for 1, and every other link of it for 2.
std::vector<Topology::Edge> random_rings(int peers, std::initializer_list<int> strides, std::uint64_t seed) {
  // The standard library's shuffle differs between hosts, and all peers must draw the same links.
  Random random(seed);
  std::vector<int> order(peers);
  std::iota(order.begin(), order.end(), 0);
  std::vector<Topology::Edge> edges;
  for (const int stride : strides) {
    for (int i = peers - 1; i > 0; --i) std::swap(order[i], order[random() % (i + 1)]);
    for (int i = 0; i + stride <= peers; i += stride) edges.emplace_back(order[i], order[(i + 1) % peers]);
  }
  return edges;
}

}  // namespace

Topology::Topology(int peers, const std::vector<Edge>& edges) : neighbours_(peers) {
  for (const auto& [a, b] : edges) {
    if (a == b || std::ranges::count(neighbours_[a], b) > 0) continue;
    neighbours_[a].push_back(b);
    neighbours_[b].push_back(a);
  }
  for (auto& list : neighbours_) std::ranges::sort(list);
}

Topology Topology::ring(int peers) {
  std::vector<Edge> edges(peers);
  for (int a = 0; a < peers; ++a) edges[a] = {a, (a + 1) % peers};
  return {peers, edges};
}

Topology Topology::complete(int peers) {
  std::vector<Edge> edges;
  for (int a = 0; a < peers; ++a)
    for (int b = 0; b < a; ++b) edges.emplace_back(a, b);
  return {peers, edges};
}

Topology Topology::random(int peers, std::uint64_t seed) { return {peers, random_rings(peers, {1, 2}, seed)}; }

Topology Topology::expander(int peers, std::uint64_t seed) { return {peers, random_rings(peers, {1, 1, 1}, seed)}; }

float Topology::weight(int a, int b) const {
  return 1.0F / static_cast<float>(1 + std::max(neighbours_[a].size(), neighbours_[b].size()));
}

std::vector<int> Topology::hops_from(int peer) const {
  std::vector<int> hops(peers(), -1);
  hops[peer] = 0;
  std::vector<int> queue{peer};
  for (std::size_t next = 0; next < queue.size(); ++next)
    for (const int other : neighbours_[queue[next]])
      if (hops[other] < 0) {
        hops[other] = hops[queue[next]] + 1;
        queue.push_back(other);
      }
  return hops;
}

std::vector<std::vector<int>> Topology::parts() const {
  std::vector<std::vector<int>> parts;
  std::vector<bool> placed(peers());
  for (int first = 0; first < peers(); ++first) {
    if (placed[first]) continue;
    const auto hops = hops_from(first);
    parts.emplace_back();
    for (int peer = first; peer < peers(); ++peer)
      if (hops[peer] >= 0) {
        placed[peer] = true;
        parts.back().push_back(peer);
      }
  }
  return parts;
}

int Topology::diameter() const {
  int most = 0;
  for (int peer = 0; peer < peers(); ++peer) most = std::max(most, std::ranges::max(hops_from(peer)));
  return most;
}

bool link_is_away(int a, int b, std::int64_t round, double chance, std::uint64_t seed) {
  if (chance <= 0) return false;
  std::seed_seq sequence{std::int64_t{std::min(a, b)}, std::int64_t{std::max(a, b)}, round, std::int64_t(seed)};
  std::array<std::uint32_t, 1> draw{};
  sequence.generate(draw.begin(), draw.end());
  return draw[0] < chance * 0x1p32;
}

}  // namespace labelmesh::math
