#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(commands)

BOOST_AUTO_TEST_CASE(the_demo_beats_the_sites_alone_and_spares_other_files) {
  const Scratch folder;
  const Finished demo = run_labelmesh({"demo", "--generated"}, folder.path());
  BOOST_TEST_REQUIRE(demo.status == 0, demo.errors);
  std::istringstream last(demo.output.substr(demo.output.rfind("  all ") + 5));
  double together = 0;
  double alone = 0;
  char percent = 0;
  last >> together >> percent >> alone;
  BOOST_TEST(together > alone + 5);
  BOOST_TEST(alone > 20);

  folder.write("mine/notes.txt", "keep");
  BOOST_TEST(run_labelmesh({"demo", "--folder", "mine"}, folder.path()).status == 2);
}

BOOST_AUTO_TEST_CASE(plan_finds_the_injected_delays_and_leaves_results_alone) {
  const TestCluster cluster;
  cluster.configure("[faults]\ndelay_shift = '100ms'\ndelay_mean = '500ms'");
  const Finished finished = run_labelmesh({"plan", "--json", cluster.file()});
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  const auto plan = io::Json::parse(finished.output);
  BOOST_TEST(plan["round_trips"]["shift_seconds"] >= 0.02);
  BOOST_TEST(plan["coding"]["k"] <= 4);
  BOOST_TEST(plan["options"].size() == 8U);
  BOOST_TEST(plan["fastest"]["scheme"] == "local");
  BOOST_TEST(plan["ranks"]["recommended"] == 8);
  BOOST_TEST(plan["ranks"]["curve"].back()["recall"] > 0.999);
  BOOST_TEST(!exists(cluster.folder() / "out/summary.json"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
