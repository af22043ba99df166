#include "math/training/topology.hpp"

#include "tests/support/checks.hpp"

namespace labelmesh::math {

BOOST_AUTO_TEST_SUITE(training_topology)

BOOST_AUTO_TEST_CASE(named_topologies_are_connected_and_their_weights_average) {
  test::check_property([] {
    const int peers = *rc::gen::inRange(1, 24);
    const auto seed = *rc::gen::arbitrary<std::uint32_t>();
    for (const auto& topology : {Topology::ring(peers), Topology::complete(peers), Topology::random(peers, seed)}) {
      RC_ASSERT(topology.parts().size() == 1U);
      MatrixD mixing = MatrixD::Identity(peers, peers);
      for (int a = 0; a < peers; ++a)
        for (const int b : topology.neighbours(a)) {
          mixing(a, b) = topology.weight(a, b);
          mixing(a, a) -= topology.weight(a, b);
        }
      RC_ASSERT(mixing.isApprox(mixing.transpose()) && mixing.diagonal().minCoeff() > 0);
      for (int doubling = 0; doubling < 10; ++doubling) mixing = mixing * mixing;
      RC_ASSERT(mixing.isApproxToConstant(1.0 / peers, 1e-4));
    }
  });
}

BOOST_AUTO_TEST_CASE(a_link_weighs_by_its_busier_end) {
  const Topology star(4, {{0, 1}, {0, 2}, {3, 0}, {1, 0}});
  BOOST_TEST(star.weight(1, 0) == 0.25F);
  BOOST_TEST(star.diameter() == 2);
}

BOOST_AUTO_TEST_CASE(a_cut_topology_tells_its_parts) {
  const std::vector<std::vector<int>> parts{{0, 3}, {1, 4}, {2}};
  BOOST_TEST((Topology(5, {{0, 3}, {4, 1}}).parts() == parts));
}

BOOST_AUTO_TEST_CASE(both_ends_of_a_link_miss_the_same_rounds) {
  int away = 0;
  for (int round = 0; round < 1000; ++round) {
    BOOST_REQUIRE(link_is_away(2, 5, round, 0.3, 1) == link_is_away(5, 2, round, 0.3, 1));
    away += link_is_away(2, 5, round, 0.3, 1);
  }
  BOOST_TEST(std::abs(away - 300) < 50);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::math
