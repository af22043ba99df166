#include "config/cluster.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::config {
namespace {

Train train_of(const std::string& keys) {
  return parse_cluster("[train]\n" + keys + "\n[[client]]\nname = 'a'\ndata = 'a.csv'\n", "c.toml").train;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(training_config)

BOOST_AUTO_TEST_CASE(hidden_layers_are_a_list_a_number_or_left_to_the_data) {
  BOOST_TEST((train_of("hidden = [12, 4]").hidden == std::vector<std::int64_t>{12, 4}));
  BOOST_TEST((train_of("hidden = 12").hidden == std::vector<std::int64_t>{12}));
  BOOST_TEST((train_of("hidden = []").hidden == std::vector<std::int64_t>{}));
  BOOST_TEST(!train_of("hidden = 'auto'").hidden);
}

BOOST_AUTO_TEST_CASE(a_topology_is_a_name_or_a_list_of_edges) {
  BOOST_TEST((train_of("topology = 'random'").topology == TopologyKind::random));
  const Train listed = train_of("topology = [['a', 'b']]");
  BOOST_TEST((listed.topology == TopologyKind::listed && listed.edges == Train::NamePairs{{"a", "b"}}));
}

BOOST_AUTO_TEST_CASE(a_bad_value_is_refused_with_its_line) {
  for (const auto* keys : {"topology = [['a', 'a']]", "topology = 'star'", "hidden = [0]", "link_loss = 1"})
    BOOST_TEST(test::contains(test::input_error([&] { train_of(keys); }), "c.toml:2: train."));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::config
