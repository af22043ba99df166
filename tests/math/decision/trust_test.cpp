#include "math/decision/trust.hpp"

#include <algorithm>
#include <numeric>

#include "math/decision/held_out.hpp"
#include "math/random.hpp"
#include "tests/math/decision/problem.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(trust)

using test::Problem;

namespace {

/// The mean distance between the held-out scores and those of a direct solve without each label.
float held_out_error(const Problem& problem) {
  const Given given = problem.given();
  const Matrix scores = problem.scores();
  const auto reached = problem.reached();
  const Evidence evidence{Scores::harmonic, scores, given, problem.weights, reached};
  const HeldOut held = hold_out(evidence, Regions(problem.weights, given), scores_around_labels(evidence), 0);
  BOOST_TEST_REQUIRE(held.labels.size() == given.nodes.size());
  float error = 0;
  for (Index i = 0; i < held.scores.rows(); ++i) {
    Problem without = problem;
    without.labels.erase(given.nodes[i]);
    error += (without.scores().row(given.nodes[i]) - held.scores.row(i)).cwiseAbs().maxCoeff();
  }
  return error / float(held.scores.rows());
}

std::vector<RowId> most_worth(const Decision& decision, Index count) {
  std::vector<RowId> nodes(decision.worth.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::stable_sort(nodes.begin(), nodes.end(), [&](RowId a, RowId b) { return decision.worth[a] > decision.worth[b]; });
  nodes.resize(count);
  return nodes;
}

}  // namespace

BOOST_AUTO_TEST_CASE(held_out_scores_are_exact_on_a_small_graph_and_close_on_a_coarsened_one) {
  Problem small = Problem::clouds({60, 50, 40}, 2, 1);
  small.label({4, 3, 2}, 1);
  BOOST_TEST(held_out_error(small) < 1e-3);
  Problem large = Problem::clouds({300, 300, 200}, 3, 1);
  large.label({4, 3, 2}, 1);
  BOOST_TEST(held_out_error(large) < 0.02);
}

BOOST_AUTO_TEST_CASE(the_interval_covers_the_accuracy_and_the_confidence_matches_it) {
  for (const Scores kind : {Scores::harmonic, Scores::spreading, Scores::poisson}) {
    int covered = 0;
    double bias = 0;
    double overconfidence = 0;
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      Problem problem = Problem::clouds({200, 200, 200}, 2, seed);
      problem.label({20, 20, 20}, seed);
      const Decision decision = problem.decide(kind);
      const double accuracy = problem.accuracy(decision.classes);
      covered += decision.estimate.low <= accuracy && accuracy <= decision.estimate.high;
      bias += (decision.estimate.value - accuracy) / 10;
      const double confidence =
          (std::accumulate(decision.confidence.begin(), decision.confidence.end(), 0.0) - 60) / 540;
      overconfidence += (confidence - accuracy) / 10;
      BOOST_TEST(decision.estimate.high - decision.estimate.low < 0.35);
    }
    BOOST_TEST(covered >= 8);
    // The other methods' scores at the remaining labels still hold some of the held-out one, which flatters them.
    const double tolerance = kind == Scores::harmonic ? 0.04 : 0.07;
    BOOST_TEST(std::abs(bias) < tolerance);
    BOOST_TEST(std::abs(overconfidence) < tolerance);
  }
}

BOOST_AUTO_TEST_CASE(a_dense_graph_is_judged_from_its_strongest_edges) {
  Problem strongest = Problem::clouds({200, 200, 200}, 3, 1);
  strongest.label({15, 15, 15}, 1);
  // Faint edges between all pairs, together five times the weight of the strong ones, flatten the scores.
  Problem dense = strongest;
  dense.weights = {};
  for (RowId node = 0; node < 600; ++node, dense.weights.end_row()) {
    for (const Entry& edge : strongest.weights.row(node)) dense.weights.entries.push_back(edge);
    for (RowId other = 0; other < 600; ++other)
      if (other != node) dense.weights.entries.push_back({other, 5 * 0.5F / 600});
  }
  const Matrix scores = dense.scores();
  const Given given = dense.given();
  const auto reached = dense.reached();
  const Decision decision = decide({.kind = Scores::harmonic,
                                    .scores = scores,
                                    .given = given,
                                    .weights = strongest.weights,
                                    .reached = reached,
                                    .dense = true});
  const double accuracy = dense.accuracy(decision.classes);
  BOOST_TEST(accuracy > 0.8);
  BOOST_TEST((decision.estimate.low < accuracy && accuracy < decision.estimate.high));
}

BOOST_AUTO_TEST_CASE(labels_that_mean_nothing_earn_no_trust) {
  Problem problem = Problem::clouds({300, 300}, 0, 1);
  problem.label({100, 100}, 1);
  const Decision decision = problem.decide();
  BOOST_TEST(decision.estimate.low < 0.5);
  BOOST_TEST((std::accumulate(decision.confidence.begin(), decision.confidence.end(), 0.0) - 200) / 400 < 0.6);
  BOOST_TEST(decision.suspects.size() < 5);
}

BOOST_AUTO_TEST_CASE(one_label_a_class_gives_no_estimate) {
  Problem problem = Problem::clouds({30, 30, 30, 30, 30, 30}, 3, 1);
  problem.label({1, 1, 1, 1, 1, 1}, 1);
  BOOST_TEST(problem.decide().estimate.held_out == 0);
}

BOOST_AUTO_TEST_CASE(calibration_recovers_the_curve_behind_many_trials) {
  Random random(1);
  std::uniform_real_distribution<float> uniform;
  const auto truth = [](float margin) { return 1 / (1 + std::exp(0.5F - 0.6F * margin)); };
  std::vector<Trial> trials;
  for (int i = 0; i < 20'000; ++i) {
    const float margin = 6 * uniform(random);
    trials.push_back({margin, uniform(random) < truth(margin), 1});
  }
  const Calibration calibration = calibrate(trials);
  for (const float margin : {0.F, 2.F, 5.F}) BOOST_TEST(std::abs(calibration(margin) - truth(margin)) < 0.02);
}

BOOST_AUTO_TEST_CASE(a_wrong_label_is_the_first_suspect_and_stays_as_given) {
  Problem problem = Problem::clouds({200, 200, 200}, 4, 1);
  problem.label({10, 10, 10}, 1);
  BOOST_TEST(problem.decide().suspects.empty());
  auto& [node, given] = *problem.labels.begin();
  given = 2;
  const Decision decision = problem.decide();
  BOOST_TEST_REQUIRE(decision.suspects.size() == 1);
  BOOST_TEST(decision.suspects[0].node == node);
  BOOST_TEST(decision.suspects[0].suggested == 0);
  BOOST_TEST(decision.classes[node] == 2);
}

BOOST_AUTO_TEST_CASE(each_unreached_component_is_asked_for_one_label_before_any_for_two) {
  Problem problem = Problem::clouds({200, 200}, 5, 1);
  problem.label({5, 5}, 1);
  problem.append(Problem::path(6));
  problem.append(Problem::path(3));
  const auto nodes = most_worth(problem.decide(), 2);
  BOOST_TEST((nodes[0] >= 400 && nodes[0] < 406));
  BOOST_TEST(nodes[1] >= 406);
}

BOOST_AUTO_TEST_CASE(the_nodes_most_worth_labelling_gain_more_than_random_ones) {
  double advantage = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    // Each class is made of four clouds, and some clouds have no label yet.
    Problem problem = Problem::clouds(std::vector<Index>(12, 50), 5, seed);
    for (int& c : problem.truth) c %= 3;
    problem.label({4, 4, 4}, seed);
    const auto accuracy_with = [&](const std::vector<RowId>& nodes) {
      Problem more = problem;
      for (const RowId node : nodes) more.labels[node] = more.truth[node];
      return more.accuracy(more.decide().classes);
    };
    Random random(seed + 100);
    advantage += accuracy_with(most_worth(problem.decide(), 10)) - accuracy_with(sample(600, 10, random));
  }
  BOOST_TEST(advantage / 6 > 0.01);
}

BOOST_AUTO_TEST_CASE(regression_reports_its_held_out_error_and_doubts_the_rough_part) {
  // Labels on every tenth node of a path: a straight line, then a zigzag.
  Problem path = Problem::path(201);
  Given given{{}, Matrix(21, 1)};
  for (RowId i = 0; i <= 20; ++i) {
    path.labels[10 * i] = 0;
    given.nodes.push_back(10 * i);
    given.values(i, 0) = float(i + (i > 10 && i % 2 == 1 ? 6 : 0));
  }
  double squares = 0;
  for (Index i = 0; i <= 20; ++i) {
    const float neighbours = (given.values(i == 0 ? 1 : i - 1, 0) + given.values(i == 20 ? 19 : i + 1, 0)) / 2;
    squares += std::pow(given.values(i, 0) - neighbours, 2) / 21;
  }
  const Matrix scores = path.scores(Scores::regression, given);
  const Decision decision = decide({Scores::regression, scores, given, path.weights, path.reached()});
  BOOST_TEST(decision.classes.empty());
  BOOST_TEST(decision.estimate.held_out == 21);
  BOOST_TEST(decision.estimate.value == std::sqrt(squares), boost::test_tools::tolerance(0.01));
  BOOST_TEST((decision.estimate.low < decision.estimate.value && decision.estimate.value < decision.estimate.high));
  BOOST_TEST((0 < decision.confidence[155] && decision.confidence[155] < decision.confidence[45]));
  BOOST_TEST(decision.confidence[45] < 1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
