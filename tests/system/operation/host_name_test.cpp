#include "actors/transport/sockets.hpp"
#include "tests/support/checks.hpp"
#include "tests/system/hosts/test_hosts.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(own_host_name)

BOOST_AUTO_TEST_CASE(other_hosts_reach_the_server_and_a_peer_on_a_hub_that_maps_its_name_to_loopback,
                     *boost::unit_test::precondition(can_make_hosts)) {
  const TestCluster cluster({.sites = TestHosts::count, .rows = 600});
  const TestHosts hosts(cluster);
  auto lines = TestHosts::lines();
  lines[0].clear();
  cluster.configure("[server]\naddress = 'hub:4710'\n[supervision]\npatience = '40s'\nheartbeat_timeout = '2s'", lines);
  hosts.on_hub(fmt::format(
      R"(PATH='{}/bin':/usr/bin unshare --mount sh -ec 'mount --bind "$0" /etc/hosts; exec "$1" train "$2"' '{}' '{}' '{}')",
      hosts.files().path().string(), hosts.files().write("hub_hosts", "127.0.1.1 hub\n").string(), LABELMESH_PROGRAM,
      cluster.file()));
  BOOST_TEST(cluster.summary()["status"] == "converged");
  BOOST_TEST(cluster.summary()["sites"].size() == 3U);
}

BOOST_AUTO_TEST_CASE(loopback_that_is_asked_for_stays_loopback) {
  for (const std::string host : {"localhost", "127.0.0.1", "127.1"}) {
    const io::Descriptor listener = actors::listen_on({host});
    const std::uint16_t port = actors::port_of(listener);
    BOOST_CHECK_NO_THROW(actors::connect_to({host, port}, now() + Seconds(30)));
    BOOST_CHECK_NO_THROW(actors::listen_on({"127.0.0.2", port}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
