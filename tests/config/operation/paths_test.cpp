#include "config/cluster.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(cluster_paths)

BOOST_AUTO_TEST_CASE(two_dots_lead_where_they_would_in_a_shell_command) {
  const Scratch scratch;
  const auto data = scratch.write("disk/study/x.csv", "");
  create_directory(scratch / "disk/study/settings");
  create_directory_symlink("disk/study/settings", scratch / "link");
  const auto path_of = [&](const std::string& file, const std::string& stated) {
    return config::parse_cluster(fmt::format("[[client]]\nname = 'a'\ndata = '{}'", stated), scratch / file)
        .clients[0]
        .data;
  };
  BOOST_TEST(path_of("link/cluster.toml", "../x.csv") == canonical(data));
  BOOST_TEST(path_of("link/./cluster.toml", "absent/../../x.csv") == canonical(data));
  BOOST_TEST(path_of("cluster.toml", "link/../../study/x.csv") == canonical(data));
  BOOST_TEST(path_of("disk/study/settings/cluster.toml", "../x.csv") == data);
  BOOST_TEST(path_of("link/cluster.toml", "./x.csv") == scratch / "link/x.csv");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
