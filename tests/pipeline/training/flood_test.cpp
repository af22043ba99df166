#include "pipeline/training/flood.hpp"

#include "math/training/topology.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::pipeline {

/// Peers on an expander, each of which has published one long note.
struct FloodedPeers {
  static constexpr int count = 64;

  FloodedPeers() {
    for (int peer = 0; peer < count; ++peer) {
      for (const int neighbour : topology.neighbours(peer)) floods[peer].connect(neighbour);
      floods[peer].add({0, peer, io::Bytes(1000, peer)});
    }
  }

  /// Each peer tells each neighbour its news once. Returns whether any had some.
  bool exchange() {
    std::vector<std::tuple<int, int, messages::Notes>> letters;
    for (int peer = 0; peer < count; ++peer)
      for (const int to : topology.neighbours(peer))
        if (peer != dead && to != dead && floods[peer].has_news_for(to))
          letters.emplace_back(peer, to, floods[peer].take_news_for(to));
    for (auto& [from, to, notes] : letters) {
      notes_sent += std::ssize(notes.all);
      floods[to].receive(from, std::move(notes));
    }
    return !letters.empty();
  }

  void expect_all_notes_everywhere() {
    while (exchange()) {
    }
    for (int peer = 0; peer < count; ++peer) BOOST_TEST((peer == dead || floods[peer].missing(0).empty()));
  }

  math::Topology topology = math::Topology::expander(count, 1);
  std::vector<Flood> floods{count, Flood(count)};
  Index notes_sent = 0;
  int dead = -1;
};

BOOST_FIXTURE_TEST_SUITE(flood, FloodedPeers)

BOOST_AUTO_TEST_CASE(a_long_note_reaches_each_peer_once) {
  expect_all_notes_everywhere();
  BOOST_TEST(notes_sent == count * (count - 1));
  BOOST_TEST(floods[3].content(0, 40).back() == 40);
}

BOOST_AUTO_TEST_CASE(what_a_dead_neighbour_was_asked_for_comes_from_another_and_it_gets_all_on_its_return) {
  for (int turn = 0; turn < 3; ++turn) exchange();
  dead = 0;
  for (const int neighbour : topology.neighbours(dead)) floods[neighbour].disconnect(dead);
  expect_all_notes_everywhere();

  dead = -1;
  floods[0] = Flood(count);
  for (const int neighbour : topology.neighbours(0)) {
    floods[neighbour].connect(0);
    floods[0].connect(neighbour);
  }
  exchange();
  BOOST_TEST(floods[0].contains(0, 0));
  expect_all_notes_everywhere();
}

BOOST_AUTO_TEST_CASE(news_crosses_an_expander_of_the_most_sites_in_a_few_links) {
  const auto widest = math::Topology::expander(256, 1);
  BOOST_TEST(widest.parts().size() == 1U);
  BOOST_TEST(widest.diameter() <= 6);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::pipeline
