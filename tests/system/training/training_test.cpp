#include <csignal>

#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
namespace {

/// Long enough rounds to act in the middle of training.
constexpr auto paced = "[faults]\nstraggler_probability = 1\nstraggler_delay = \"8ms\"\n";
constexpr auto impatient = "[supervision]\nheartbeat_timeout = \"500ms\"\n";
const ClusterShape all_labelled{.rows = 600, .labels = 200};

Finished train(const TestCluster& cluster) { return run_labelmesh({"train", cluster.file()}); }

/// The label column of what a site's model makes of a file.
std::vector<std::string> predicted(const TestCluster& cluster, const std::string& site, const std::string& data) {
  const auto result =
      run_labelmesh({"predict", cluster.folder() / "out" / site / "model.json", cluster.folder() / data});
  BOOST_REQUIRE_MESSAGE(result.output.starts_with("id,label,confidence\n"), result.errors);
  std::vector<std::string> labels;
  std::istringstream lines(result.output.substr(result.output.find('\n') + 1));
  for (std::string cell; std::getline(lines, cell, ',') && std::getline(lines, labels.emplace_back(), ',');)
    std::getline(lines, cell);
  return labels;
}

/// Of one site's model, on the rows of site1, which go through the three classes in turn.
double model_accuracy(const TestCluster& cluster, const std::string& site = "site0") {
  const auto labels = predicted(cluster, site, "site1.csv");
  double right = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) right += labels[row] == fmt::format("c{}", row % 3);
  return right / double(labels.size());
}

bool await_round(const TestCluster& cluster, std::size_t round) {
  return eventually([&] { return cluster.events("round").size() >= round; });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(training)

BOOST_AUTO_TEST_CASE(training_after_a_run_learns_from_its_labels_and_keeps_its_results) {
  const TestCluster cluster;
  BOOST_REQUIRE(cluster.run().status == 0);
  const std::string summary = cluster.folder().read("out/summary.json");
  const std::string events = cluster.folder().read("out/events.jsonl");
  const auto result = train(cluster);
  BOOST_REQUIRE_MESSAGE(result.status == 0, result.errors);
  BOOST_TEST(contains(result.output, "15 given, and 1,985 that labelmesh run propagated"));
  BOOST_TEST(model_accuracy(cluster) > 0.95);
  BOOST_TEST(predicted(cluster, "site0", "site2.csv") == predicted(cluster, "site3", "site2.csv"));
  BOOST_TEST(cluster.events("round").back()["objective"] < cluster.events("round").front()["objective"]);

  cluster.configure("[train]\nlabels = \"given\"");
  BOOST_TEST(contains(train(cluster).output, "15 given\n"));
  BOOST_TEST(cluster.folder().read("out/labelling/summary.json") == summary);
  BOOST_TEST(cluster.folder().read("out/labelling/events.jsonl") == events);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(every_model_and_algorithm_learns_the_classes) {
  const TestCluster cluster({.sites = 4, .rows = 600});
  for (const auto* keys :
       {"model = 's3vm'", "model = 's3vm'\nalgorithm = 'dgd'", "surrogate = 'full'\ntopology = 'complete'",
        "regulariser = 'l1'\nlambda = 0.3\ntopology = 'random'\nlink_loss = 0.3", "model = 'laprls'",
        "model = 'laprls'\n[completion]\nrank = 7"})
    BOOST_TEST_CONTEXT(keys) {
      const bool needs_rows = std::string_view(keys).starts_with("model = 'laprls'");
      cluster.configure(fmt::format("{}[train]\n{}", needs_rows ? single_rows + "sites_see = 'geometry'\n" : "", keys));
      const auto result = train(cluster);
      BOOST_TEST(result.status == 0, result.errors);
      BOOST_TEST(model_accuracy(cluster) > 0.9);
    }
}

BOOST_AUTO_TEST_CASE(a_linear_regression_on_text_and_numbers_gives_the_exact_values_in_their_own_units) {
  const TestCluster cluster({.sites = 3, .rows = 30});
  for (int site = 0; site < 3; ++site) {
    std::string table = "x,soil,label\n";
    for (int x = 0; x < 20; ++x) {
      const bool clay = site == 2 && x % 2 == 0;
      table += fmt::format("{}.5,{},{}\n", 10 * site + x, clay ? "clay" : "sand",
                           5000 + 30 * (10 * site + x) + (clay ? 400 : 0));
    }
    cluster.folder().write(fmt::format("site{}.csv", site), table);
  }
  cluster.configure(
      "[privacy]\ngradients = 'rows'\n[job]\ntask = 'regression'\n[train]\nhidden = []\nlambda = 1e-4\ntopology = "
      "[['site0', 'site2'], ['site2', "
      "'site1']]");
  const auto result = train(cluster);
  BOOST_REQUIRE_MESSAGE(result.status == 0, result.errors);
  cluster.folder().write("new.csv", "soil,x\nclay,2.5\nsand,30.5\n");
  const auto values = predicted(cluster, "site1", "new.csv");
  BOOST_TEST(std::abs(std::stod(values.at(0)) - 5460) < 2);
  BOOST_TEST(std::abs(std::stod(values.at(1)) - 5900) < 2);
}

BOOST_AUTO_TEST_CASE(a_killed_peer_resumes_from_its_checkpoint_and_ends_as_if_undisturbed) {
  const TestCluster cluster(all_labelled);
  BOOST_REQUIRE(train(cluster).status == 0);
  const double objective = cluster.summary()["training"]["objective"];
  remove_all(cluster.folder() / "out");
  cluster.configure(paced);
  Running run({"labelmesh", "train", cluster.file()});
  BOOST_REQUIRE(await_round(cluster, 10));
  kill(cluster.pid_of("site2"), SIGKILL);
  BOOST_REQUIRE_MESSAGE(run.wait() == 0, run.errors());
  BOOST_TEST(cluster.summary()["restarts"] == 1);
  BOOST_TEST(cluster.events("resumed").at(0)["node"] == "site2");
  BOOST_TEST(std::abs(cluster.summary()["training"]["objective"].get<double>() / objective - 1) < 0.1);
  BOOST_TEST(model_accuracy(cluster, "site2") > 0.95);
}

BOOST_AUTO_TEST_CASE(a_slow_peer_does_not_hold_the_rest_to_its_pace_and_is_named) {
  const TestCluster cluster(all_labelled);
  cluster.configure(std::string(impatient) + "[train]\nwait = \"50ms\"", {"", "", "delay = \"400ms\""});
  const auto result = train(cluster);
  BOOST_REQUIRE_MESSAGE(result.status == 0, result.errors);
  BOOST_TEST(contains(result.output, "site2 took part in only"));
  BOOST_TEST(model_accuracy(cluster, "site2") > 0.95);
}

BOOST_AUTO_TEST_CASE(when_a_peer_dies_for_good_the_rest_finish_and_name_it) {
  const TestCluster cluster(all_labelled);
  cluster.configure(std::string(paced) + impatient + "max_restarts = 0");
  Running run({"labelmesh", "train", cluster.file()});
  BOOST_REQUIRE(await_round(cluster, 5));
  kill(cluster.pid_of("site4"), SIGKILL);
  BOOST_TEST(run.wait() == 1);
  BOOST_TEST(contains(run.errors(), "site4 did not finish"));
  BOOST_TEST(cluster.summary()["status"] == "incomplete");
  BOOST_TEST(model_accuracy(cluster) > 0.95);
}

BOOST_AUTO_TEST_CASE(a_peer_that_is_killed_during_validation_rejoins_or_the_rest_keep_their_model) {
  for (const bool for_good : {false, true}) {
    const TestCluster cluster({.sites = 3, .rows = 300, .labels = 100});
    cluster.configure(std::string(paced) + impatient + (for_good ? "max_restarts = 0" : ""));
    Running run({"labelmesh", "train", cluster.file()});
    BOOST_REQUIRE(cluster.await("stage", {{"stage", "validation"}}));
    kill(cluster.pid_of("site2"), SIGKILL);
    const int status = run.wait();
    BOOST_TEST(status == int(for_good), run.errors());
    BOOST_TEST(cluster.summary()["training"]["calibration"] == (for_good ? "interrupted" : "held out"));
    BOOST_TEST(cluster.summary().contains("estimate") == !for_good);
    BOOST_TEST(model_accuracy(cluster) > 0.95);
  }
}

BOOST_AUTO_TEST_CASE(training_goes_on_when_the_server_dies_for_good) {
  const TestCluster cluster(all_labelled);
  cluster.configure(std::string(paced) + impatient + "max_restarts = 0");
  Running run({"labelmesh", "train", cluster.file()});
  BOOST_REQUIRE(await_round(cluster, 5));
  kill(cluster.pid_of("server"), SIGKILL);
  BOOST_REQUIRE_MESSAGE(run.wait() == 0, run.errors());
  BOOST_TEST(model_accuracy(cluster, "site4") > 0.95);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(running_out_of_rounds_fails_and_leaves_the_earlier_model) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  BOOST_REQUIRE(train(cluster).status == 0);
  const std::string model = cluster.folder().read("out/site1/model.json");
  cluster.configure("[train]\nrounds = 3");
  const auto result = train(cluster);
  BOOST_TEST(result.status == 1);
  BOOST_TEST(contains(result.errors, "raise train.rounds"));
  BOOST_TEST(cluster.folder().read("out/site1/model.json") == model);
  BOOST_TEST(exists(cluster.folder() / "out/site1/model.unfinished.json"));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_trained_is_refused_with_the_cause) {
  const TestCluster cluster({.sites = 4, .rows = 120});
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {"topology = [['site0', 'site2'], ['site1', 'site3']]", "[site0, site2] and [site1, site3]"},
           {"topology = [['site0', 'site9']]", "\"site9\", which is not a client with data"},
           {"model = 'laprls'", "min_group = 1"},
           {"model = 'laprls'\n[privacy]\nmin_group = 1", "sites_see = \"geometry\""},
           {"labels = 'propagated'", "start with labelmesh run"},
           {"test = 'absent.csv'", "absent.csv"}}) {
    cluster.configure("[train]\n" + keys);
    const auto result = train(cluster);
    BOOST_TEST(result.status == 2);
    BOOST_TEST(contains(result.errors, cause));
  }
}

BOOST_AUTO_TEST_CASE(a_site_that_never_comes_is_named) {
  const TestCluster cluster({.sites = 3, .rows = 120});
  cluster.configure("[supervision]\npatience = \"2s\"", {"", "start = \"manual\""});
  const auto result = train(cluster);
  BOOST_TEST(result.status == 1);
  BOOST_TEST(contains(result.errors, "for site1 in vain"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
