#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(training_scale)

BOOST_AUTO_TEST_CASE(many_sites_train_on_an_expander_and_none_is_restarted) {
  const TestCluster cluster({.sites = 20, .rows = 1200, .labels = 400});
  const Finished finished = run_labelmesh({"train", cluster.file()});
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  const io::Json summary = cluster.summary();
  BOOST_TEST(summary["training"]["topology"] == "expander");
  BOOST_TEST(summary["restarts"] == 0);
  BOOST_TEST(summary["sites"].size() == 20U);
  BOOST_TEST(summary["estimate"]["accuracy"] > 0.9);
}

BOOST_AUTO_TEST_CASE(a_thousand_classes_are_learnt) {
  const TestCluster cluster({.sites = 1, .rows = 1000, .classes = 1000, .labels = 1});
  cluster.configure(single_rows + "[train]\nhidden = [8]\nrounds = 10");
  run_labelmesh({"train", cluster.file()});
  const auto rounds = cluster.events("round");
  BOOST_TEST_REQUIRE(rounds.size() >= 9U);
  BOOST_TEST(rounds.back()["objective"] < rounds.front()["objective"]);
  BOOST_TEST(io::Json::parse(cluster.folder().read("out/site0/model.json"))["classes"].size() == 1000U);
}

BOOST_AUTO_TEST_CASE(slow_training_and_slow_validation_show_their_progress) {
  const TestCluster cluster({.sites = 2, .rows = 300, .labels = 100});
  // Each stage takes 20 rounds or more.
  cluster.configure(
      "[faults]\nstraggler_probability = 1\nstraggler_delay = '120ms'\n[train]\ntolerance = 1\nwait = '10s'");
  Running launcher({"labelmesh", "train", cluster.file()});
  for (const std::string stage : {"training", "validation"}) {
    BOOST_TEST(cluster.await("progress", {{"stage", stage}}));
    BOOST_TEST(eventually([&] { return bool(contains(launcher.errors(), stage + " is at round ")); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
