#include "tools/tables/trial.hpp"

#include <set>

#include "io/data/label_file.hpp"
#include "tests/io/data/fixtures.hpp"
#include "tools/tables/score.hpp"

namespace labelmesh::test {
namespace {

/// 60 rows of three classes from two towns.
std::filesystem::path labelled_set(const Scratch& scratch) {
  return scratch.write("set.csv", table_of("id;label;x;town", 60, [](int i) {
                         return fmt::format("r{};c{};{},5;{}", i, i % 3, i, i < 20 ? "Bern" : "Chur");
                       }));
}

std::vector<std::size_t> labels_at_sites(const tools::Trial& trial) {
  const auto cluster = config::load_cluster(trial.cluster_file);
  std::vector<std::size_t> counts;
  for (const auto& client : cluster.clients) counts.push_back(io::SiteData(client, cluster).labels().rows.size());
  return counts;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(trials)

BOOST_AUTO_TEST_CASE(every_row_goes_to_one_site_and_only_the_stated_labels_stay) {
  const Scratch scratch;
  const auto trial = tools::write_trial(scratch / "t", labelled_set(scratch), "", {.sites = 4, .labels = 2});
  const auto cluster = config::load_cluster(trial.cluster_file);
  std::set<std::string> ids;
  std::multiset<std::string> labels;
  for (const auto& client : cluster.clients) {
    const io::SiteData site(client, cluster);
    BOOST_TEST(site.rows() == 15);
    for (Index row = 0; row < site.rows(); ++row) ids.insert(site.id(row));
    for (const auto spelling : site.labels().spellings) labels.insert(site.labels().texts[spelling]);
  }
  BOOST_TEST(ids.size() == 60);
  BOOST_TEST((labels == std::multiset<std::string>{"c0", "c0", "c1", "c1", "c2", "c2"}));
}

BOOST_AUTO_TEST_CASE(sites_may_follow_the_class_the_labels_or_a_column) {
  const Scratch scratch;
  const auto set = labelled_set(scratch);
  const auto by_class = tools::write_trial(scratch / "a", set, "", {.sites = 3, .split = tools::Split::by_class});
  for (RowId site = 0; site < 3; ++site)
    for (const RowId row : by_class.site_rows[site]) BOOST_TEST(row % 3 == site);
  const auto one =
      tools::write_trial(scratch / "b", set, "", {.sites = 3, .split = tools::Split::one_labelled, .labels = 4});
  BOOST_TEST(labels_at_sites(one) == (std::vector<std::size_t>{12, 0, 0}));
  const auto towns = tools::write_trial(scratch / "c", set, "", {.site_column = "Town"});
  BOOST_TEST(towns.site_names == (std::vector<std::string>{"bern", "chur"}));
  BOOST_TEST(towns.site_rows[0].size() == 20);
  BOOST_TEST(config::load_cluster(towns.cluster_file).data.ignore_columns == std::vector<std::string>{"Town"});
}

BOOST_AUTO_TEST_CASE(a_trial_replaces_nothing_unasked_and_never_its_input) {
  const Scratch scratch;
  const auto set = scratch.write("site1.csv", "x,label\n1,a\n2,a\n");
  const auto refusal = [&](bool overwrite) {
    return input_error(
        [&] { tools::write_trial(scratch.path(), set, "", {.sites = 1, .labels = 1, .overwrite = overwrite}); });
  };
  BOOST_TEST(contains(refusal(false), "is not empty"));
  BOOST_TEST(contains(refusal(true), "would replace its input"));
}

BOOST_AUTO_TEST_CASE(a_score_leaves_out_given_rows_and_counts_unreached_ones_as_wrong) {
  const Scratch scratch;
  const std::vector<std::uint8_t> pixels(20);
  const auto trial = tools::write_trial(scratch / "t", {.bytes = pixels, .classes = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2}},
                                        {.sites = 1, .labels = 1});
  BOOST_TEST(contains(input_error([&] { tools::score_trial(scratch / "t"); }), "run labelmesh run"));
  const auto cluster = config::load_cluster(trial.cluster_file);
  io::write_site_result(scratch / "t/out/site1", io::SiteData(cluster.clients[0], cluster),
                        {.class_names = {"0", "1", "2"},
                         .classes = {0, 0, 0, 0, 0, 0, 0, -1, -1, -1},
                         .confidence = std::vector<float>(10)});
  const auto score = tools::score_trial(scratch / "t").total;
  BOOST_TEST(score.rows == 7);
  BOOST_TEST(score.correct == 3);
  BOOST_TEST(score.unreached == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
