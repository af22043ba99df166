#include "tools/launcher/node_command.hpp"

#include "tests/support/checks.hpp"

namespace labelmesh::tools {
BOOST_AUTO_TEST_SUITE(node_commands)

BOOST_AUTO_TEST_CASE(only_a_site_on_this_host_may_inherit_the_launchers_memory) {
  const auto cluster = config::parse_cluster(
      "[[client]]\nname = 'here'\ndata = 'x'\n[[client]]\nname = 'there'\ndata = 'x'\nhost = 'far'\n"
      "[[client]]\nname = 'worker'\n",
      "c.toml");
  const auto may_inherit = [&](const config::Client& node) {
    return command_for_node(cluster, node, {}, {}).main != nullptr;
  };
  BOOST_TEST(may_inherit(cluster.client("here")));
  BOOST_TEST(!may_inherit(cluster.client("there")));
  BOOST_TEST(!may_inherit(cluster.client("worker")));
  BOOST_TEST(!may_inherit({.name = std::string(config::server_name)}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::tools
