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

BOOST_AUTO_TEST_CASE(a_mistaken_command_line_is_told_the_way_on) {
  const Scratch folder;
  folder.write("a.csv", "x,label\n1,a\n2,\n");
  folder.write("c.toml", "client = [{name = 'a', data = 'a.csv'}]");
  for (const auto& [arguments, remedy] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"rnu", "c.toml"}, R"(there is no command "rnu"; use one of demo, init)"},
           {{"run"}, "see `labelmesh run --help`\nExample:\n  labelmesh run cluster.toml"},
           {{"run", "cluster.toml"}, "write one with `labelmesh init`"},
           {{"init", "a.csv", "--id-column", "chart"}, R"(give --id-column one of "x", "label")"},
           {{"check", "c.toml", "b"}, R"(has no client named "b")"},
           {{"score", "."}, "give a folder that `labelmesh split` wrote"},
           {{"monitor", "c.toml", "--timeout", "0.1"}, "labelmesh run c.toml --stay"},
           {{"predict", "out/a/model.json", "a.csv"}, "labelmesh train"},
       }) {
    const Finished finished = run_labelmesh(arguments, folder.path());
    BOOST_TEST(finished.status == 2, finished.errors);
    BOOST_TEST(contains(finished.errors, remedy));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
