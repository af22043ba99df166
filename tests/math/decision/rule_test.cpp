#include <algorithm>

#include "math/random.hpp"
#include "tests/math/decision/problem.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(decision_rule)

using test::argmax;
using test::Problem;

BOOST_AUTO_TEST_CASE(a_path_is_cut_halfway_between_its_labels_wherever_they_are) {
  for (const auto& [nodes, left, right] : {std::array<RowId, 3>{4, 0, 3}, {600, 0, 599}, {600, 20, 121}}) {
    Problem path = Problem::path(nodes);
    path.labels = {{left, 0}, {right, 1}};
    const Decision decision = path.decide();
    for (RowId node = 0; node < nodes; ++node) BOOST_TEST_REQUIRE(decision.classes[node] == (2 * node > left + right));
  }
}

BOOST_AUTO_TEST_CASE(a_small_graph_gets_the_argmax_of_its_scores) {
  test::check_property(
      [](std::uint64_t seed) {
        Problem problem = Problem::clouds({20, 10, 8}, 2, seed);
        problem.label({3, 1, 2}, seed);
        RC_ASSERT(problem.decide().classes == argmax(problem.scores()));
      },
      20);
}

BOOST_AUTO_TEST_CASE(a_single_class_is_given_to_every_reached_node_and_to_no_other) {
  Problem problem = Problem::path(3);
  problem.labels = {{2, 0}};
  problem.append(Problem::path(2));
  const Decision decision = problem.decide();
  BOOST_TEST(decision.classes == (std::vector{0, 0, 0, -1, -1}));
  BOOST_TEST(decision.confidence[0] > 0.99);
  BOOST_TEST(decision.confidence[3] == 0);
  BOOST_TEST(decision.estimate.held_out == 0);
}

BOOST_AUTO_TEST_CASE(a_component_that_holds_one_class_keeps_it) {
  Problem problem = Problem::clouds({250, 250}, 2, 1);
  problem.label({8, 3}, 1);
  Problem island = Problem::path(5);
  island.labels = {{0, 0}};
  problem.append(island);
  const Decision decision = problem.decide();
  BOOST_TEST(std::count(decision.classes.end() - 5, decision.classes.end(), 0) == 5);
}

BOOST_AUTO_TEST_CASE(one_label_a_class_does_not_collapse) {
  double plain = 0;
  double ours = 0;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Problem problem = Problem::clouds({200, 200, 200, 200}, 3.5, seed);
    problem.label({1, 1, 1, 1}, seed);
    plain += problem.accuracy(argmax(problem.scores())) / 4;
    ours += problem.accuracy(problem.decide().classes) / 4;
  }
  BOOST_TEST(plain < 0.7);
  BOOST_TEST(ours > 0.85);
}

BOOST_AUTO_TEST_CASE(equal_classes_stay_equal_when_one_has_most_of_the_labels) {
  Problem problem = Problem::clouds({400, 400}, 2.5, 1);
  problem.label({50, 5}, 1);
  BOOST_TEST(problem.accuracy(argmax(problem.scores())) < 0.7);
  BOOST_TEST(problem.accuracy(problem.decide().classes) > 0.88);
}

BOOST_AUTO_TEST_CASE(a_rare_class_stays_rare_however_often_it_is_labelled) {
  for (const std::vector<Index>& counts : {std::vector<Index>{20, 20}, {57, 4}}) {
    Problem problem = Problem::clouds({840, 60}, 3, 1);
    problem.label(counts, 1);
    BOOST_TEST(problem.accuracy(problem.decide().classes) > 0.96);
  }
}

BOOST_AUTO_TEST_CASE(stated_shares_are_followed) {
  Problem problem = Problem::clouds({640, 160}, 2.5, 1);
  problem.label({1, 1}, 1);
  const Decision decision = problem.decide(Scores::harmonic, {0.8, 0.2});
  BOOST_TEST(std::abs(std::count(decision.classes.begin(), decision.classes.end(), 1) - 160) < 50);
  BOOST_TEST(problem.accuracy(decision.classes) > problem.accuracy(problem.decide().classes) + 0.05);
}

BOOST_AUTO_TEST_CASE(spreading_and_poisson_take_the_argmax_and_poisson_weighs_it_by_the_shares) {
  Problem problem = Problem::clouds({100, 100, 100}, 2, 1);
  problem.label({2, 3, 4}, 1);
  const auto expect = [&](const Decision& decision, const Matrix& scores) {
    std::vector<std::int32_t> expected = argmax(scores);
    for (const auto& [node, c] : problem.labels) expected[node] = c;
    BOOST_TEST(decision.classes == expected);
  };
  expect(problem.decide(Scores::spreading), problem.scores(Scores::spreading));
  expect(problem.decide(Scores::poisson), problem.scores(Scores::poisson));
  expect(problem.decide(Scores::poisson, {0.7, 0.2, 0.1}),
         problem.scores(Scores::poisson) * Eigen::Vector3f(0.7, 0.2, 0.1).asDiagonal());
}

BOOST_AUTO_TEST_CASE(the_solvers_error_changes_hardly_any_label) {
  Index changed = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Problem problem = Problem::clouds({400, 200, 100}, 3, seed);
    problem.label({Index(seed), 5, 5}, seed);
    const Matrix exact = problem.scores();
    Random random(seed);
    const float spread = std::sqrt((exact.rowwise() - exact.colwise().mean()).array().square().mean());
    const Matrix rough = exact + 1e-3F * spread * gaussian(exact.rows(), exact.cols(), random);
    const auto classes = [&](const Matrix& scores) {
      return decide({Scores::harmonic, scores, problem.given(), problem.weights, problem.reached()}).classes;
    };
    const auto a = classes(exact);
    const auto b = classes(rough);
    for (std::size_t node = 0; node < a.size(); ++node) changed += a[node] != b[node];
  }
  BOOST_TEST(changed <= 2);
}

BOOST_AUTO_TEST_CASE(any_graph_and_labels_give_a_complete_and_finite_decision) {
  test::check_property(
      [](std::uint64_t seed) {
        Random random(seed);
        Problem problem = Problem::clouds({Index(5 + random() % 200), Index(5 + random() % 200)}, random() % 9, seed);
        for (Index parts = random() % 40; parts > 0; --parts) problem.append(Problem::path(2 + random() % 3));
        const Index nodes = problem.weights.rows();
        const auto classes = 1 + random() % 5;
        for (const RowId node : sample(nodes, 1 + (nodes >> random() % 8), random))
          problem.labels[node] = int(random() % classes);
        const auto kind = Scores(random() % 3);
        const Decision decision = problem.decide(kind);
        const auto reached = problem.reached();
        for (RowId node = 0; node < nodes; ++node) {
          RC_ASSERT((decision.classes[node] >= 0) == bool(reached[node]));
          RC_ASSERT(decision.confidence[node] >= 0 && decision.confidence[node] <= 1);
          RC_ASSERT(decision.worth[node] >= 0 && std::isfinite(decision.worth[node]));
        }
        for (const auto& label : problem.labels)
          RC_ASSERT(decision.classes[label.first] == label.second && decision.worth[label.first] == 0);
        const Estimate& estimate = decision.estimate;
        RC_ASSERT(0 <= estimate.low && estimate.low <= estimate.value && estimate.value <= estimate.high);
        RC_ASSERT(estimate.high <= 1);
      },
      80);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
