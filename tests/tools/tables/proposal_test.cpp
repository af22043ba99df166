#include "tools/tables/proposal.hpp"

#include "tests/io/data/fixtures.hpp"

namespace labelmesh::test {
namespace {

/// The cluster that is proposed for these files, as a run would read it.
struct Proposed {
  Scratch scratch;
  tools::Proposal proposal;
  config::Cluster cluster;

  explicit Proposed(std::initializer_list<std::pair<std::string, std::string>> files,
                    const tools::Stated& stated = {}) {
    std::vector<std::filesystem::path> paths;
    paths.reserve(files.size());
    for (const auto& [name, content] : files) paths.push_back(scratch.write(name, content));
    proposal = tools::propose_cluster(paths, stated);
    cluster = config::parse_cluster(proposal.draft.text(), scratch / "cluster.toml");
  }
};

/// 40 rows, of which every eighth has a label in the second column.
std::string ward_table(const std::string& header, const std::string& marker) {
  return table_of(header, 40, [&](int i) {
    return fmt::format("P-{},{},{},{}", i, i % 8 == 0 ? std::to_string(i % 16) : marker, 30 + i % 9, i % 5);
  });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(proposals)

BOOST_AUTO_TEST_CASE(the_label_the_id_and_the_marker_are_worked_out) {
  for (const std::string marker : {"", "?", "-1", "unknown"}) {
    const Proposed proposed({{"a.csv", ward_table("chart,finding,age,visits", marker)}});
    BOOST_TEST(proposed.proposal.obstacle == "");
    BOOST_TEST(proposed.cluster.data.label_column == "finding");
    BOOST_TEST(proposed.cluster.data.id_column == "chart");
    BOOST_TEST(contains(proposed.proposal.draft.text(), "40 rows, 5 with a label"));
  }
}

BOOST_AUTO_TEST_CASE(doubt_about_the_label_column_is_left_to_the_user) {
  const std::string file = "class,target,x\n1,0,1\n0,1,2\n,,3\n";
  const auto doubt = input_error([&] { const Proposed proposed({{"a.csv", file}}); });
  BOOST_TEST(contains(doubt, R"("class" or "target")"));
  BOOST_TEST(contains(doubt, "--label-column"));
  const Proposed settled({{"a.csv", file}}, {.data = {.label_column = "Target"}, .label_column = true});
  BOOST_TEST(settled.proposal.obstacle == "");
}

BOOST_AUTO_TEST_CASE(labels_with_fractions_mean_regression) {
  const auto file =
      table_of("x,y", 30, [](int i) { return fmt::format("{},{}", i % 4, i < 12 ? fmt::format("{}.5", i) : ""); });
  BOOST_TEST((Proposed({{"a.csv", file}}).cluster.job.task == config::Task::regression));
}

BOOST_AUTO_TEST_CASE(any_file_name_gives_a_valid_site) {
  const std::string file = "x,label\n1,a\n2,\n";
  const Proposed proposed(
      {{"server.csv", file}, {"-St. \"Gallen\"\n.CSV", file}, {"n/data.csv", file}, {"s/data.csv", file}});
  BOOST_TEST(proposed.cluster.site_names() == (std::vector<std::string>{"server-2", "St-Gallen", "n", "s"}));
  for (const auto& client : proposed.cluster.clients) BOOST_TEST(exists(client.data));
}

BOOST_AUTO_TEST_CASE(a_labels_file_goes_with_its_array) {
  const Proposed proposed({{"a.labels.npy", npy_file<std::int64_t>("<i8", "5,", {0, 1, -1, -1, -1})},
                           {"a.npy", npy_file<float>("<f4", "5,", {1, 2, 3, 4, 5})}});
  BOOST_TEST_REQUIRE(proposed.cluster.clients.size() == 1);
  BOOST_TEST(proposed.cluster.clients[0].labels.filename() == "a.labels.npy");
  BOOST_TEST(proposed.cluster.data.unlabelled.back() == "-1");
}

BOOST_AUTO_TEST_CASE(what_would_stop_a_run_is_told_at_once) {
  const Proposed proposed({{"a.csv", "x,z,label\n1,1,a\n2,1,\n"}, {"b.csv", "x,y\n1,1\n"}});
  BOOST_TEST(contains(proposed.proposal.obstacle, R"(site "a" has no column "y")"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
