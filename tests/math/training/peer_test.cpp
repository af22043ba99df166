#include <Eigen/Cholesky>

#include "tests/math/training/problems.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
namespace {

using Rule = StepOptions::Rule;
using test::Mesh;
using test::SplitProblem;

const Network linear_model{{4, 1}};
const Network small_network{{4, 5, 1}};
const PeerOptions exact_options{.step = {.lambda = 10}, .most_steps = 5000, .tolerance = 1e-5};

/// Ridge regression on all rows but those of `without`, by its normal equations.
Vector ridge_solution(const SplitProblem& problem, int without = -1) {
  MatrixD gram = 10 * MatrixD::Identity(5, 5);
  MatrixD right = MatrixD::Zero(5, 1);
  for (int peer = 0; peer < std::ssize(problem.parts); ++peer) {
    if (peer == without) continue;
    const MatrixD inputs = problem.parts[peer].inputs.cast<double>();
    gram += inputs.transpose() * inputs;
    right += inputs.transpose() * Eigen::Map<const Vector>(problem.parts[peer].targets.data(), 60).cast<double>();
  }
  return MatrixD(gram.llt().solve(right)).cast<float>();
}

/// The lasso on all rows, by many short proximal steps.
Vector lasso_solution(const SplitProblem& problem) {
  Vector weights = Vector::Zero(5);
  Vector gradient;
  for (int step = 0; step < 400; ++step) {
    problem.pooled(weights, gradient);
    weights -= 1e-3F * gradient;
    weights -= weights.cwiseMax(-1e-2F).cwiseMin(1e-2F);
  }
  return weights;
}

void check_all_reach(const Mesh& mesh, const Vector& optimum, double tolerance = 3e-3) {
  double worst = 0;
  int unconverged = 0;
  for (const auto& peer : mesh.peers) {
    if (!peer) continue;
    unconverged += peer->verdict() != Verdict::converged;
    worst = std::max<double>(worst, (peer->memory().weights - optimum).norm() / optimum.norm());
  }
  BOOST_TEST(unconverged == 0, unconverged << " unconverged after " << mesh.peers[0]->memory().steps << " steps");
  BOOST_TEST(worst < tolerance);
}

/// |Σy − Σ∇G| over the running peers, as a share of the gradients' size; nothing while a round is under way.
std::optional<float> tracking_error(const Mesh& mesh, const SplitProblem& problem) {
  Vector difference = Vector::Zero(problem.network.size());
  float size = 0;
  for (std::size_t i = 0; i < mesh.peers.size(); ++i) {
    const auto& peer = mesh.peers[i];
    if (!peer) continue;
    if (peer->is_in_round() || peer->status().resting) return std::nullopt;
    Vector gradient;
    problem.costs[i]->evaluate(peer->memory().weights, gradient);
    difference += peer->tracker() - gradient;
    size += gradient.norm();
  }
  return difference.norm() / size;
}

/// Runs on to this step, checks the tracking sum between all rounds, and returns how often it could.
int check_tracking(Mesh& mesh, const SplitProblem& problem, std::int64_t steps) {
  int checks = 0;
  mesh.run([&] {
    if (const auto error = tracking_error(mesh, problem)) {
      BOOST_TEST(*error < 1e-5);
      ++checks;
    }
    return mesh.peers[0]->memory().steps >= steps;
  });
  return checks;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(training_peers)

BOOST_AUTO_TEST_CASE(on_a_convex_problem_every_algorithm_reaches_the_pooled_optimum) {
  const SplitProblem problem(5, linear_model);
  for (const auto penalty : {StepOptions::Penalty::l2, StepOptions::Penalty::l1})
    for (const auto rule : {Rule::next_partial, Rule::next_full, Rule::dgd})
      BOOST_TEST_CONTEXT("penalty " << int(penalty) << ", rule " << int(rule)) {
        auto options = exact_options;
        options.step = {rule, penalty, 10, {}, {}, rule == Rule::dgd ? 0.05 : 0};
        Mesh mesh(problem.costs, Topology::ring(5), options, Vector::Zero(5));
        BOOST_REQUIRE(mesh.run());
        check_all_reach(mesh, penalty == StepOptions::Penalty::l2 ? ridge_solution(problem) : lasso_solution(problem),
                        rule == Rule::dgd ? 1e-2 : 3e-3);
      }
}

BOOST_AUTO_TEST_CASE(peers_stop_in_the_same_round) {
  const SplitProblem problem(7, small_network);
  Mesh mesh(problem.costs, Topology::ring(7), {}, small_network.start(1));
  BOOST_REQUIRE(mesh.run());
  check_all_reach(mesh, mesh.peers[0]->memory().weights, 1e-3);
  for (const auto& peer : mesh.peers) BOOST_TEST(peer->memory().round == mesh.peers[0]->memory().round);
}

BOOST_AUTO_TEST_CASE(one_peer_with_all_rows_among_empty_ones_does_as_well_as_alone) {
  const SplitProblem problem(1, small_network);
  NetworkCost empty(small_network, {}, {Matrix(0, 5)});
  Mesh alone(problem.costs, Topology::ring(1), {.most_steps = 1000}, small_network.start(1));
  Mesh mesh({problem.costs[0], &empty, &empty, &empty, &empty}, Topology::ring(5),
            {.most_steps = 1000, .rows = {60, 0, 0, 0, 0}}, small_network.start(1));
  BOOST_REQUIRE(alone.run() && mesh.run());
  BOOST_TEST((mesh.peers[2]->verdict() == Verdict::converged));
  BOOST_TEST(mesh.peers[2]->board().objective(mesh.peers[2]->memory().back_offs)->now <
             1.1 * alone.peers[0]->status().objective);
}

BOOST_AUTO_TEST_CASE(running_out_of_rounds_is_not_called_convergence) {
  const SplitProblem problem(3, small_network);
  Mesh mesh(problem.costs, Topology::ring(3), {.most_steps = 5}, small_network.start(1));
  BOOST_REQUIRE(mesh.run());
  BOOST_TEST((mesh.peers[1]->verdict() == Verdict::out_of_rounds));
  BOOST_TEST(mesh.peers[1]->memory().steps == 5);
}

BOOST_AUTO_TEST_CASE(the_tracking_sum_holds_after_every_round_and_once_a_lost_peer_is_repaired) {
  const SplitProblem problem(6, small_network);
  Mesh mesh(problem.costs, Topology::random(6, 1), {.tolerance = 0}, small_network.start(1));
  BOOST_TEST(check_tracking(mesh, problem, 30) >= 30);
  const auto checkpoint = mesh.peers[3]->memory();
  mesh.kill(3);
  BOOST_TEST(check_tracking(mesh, problem, 60) >= 30);
  mesh.revive(3, checkpoint);
  mesh.run_to_step(65);
  mesh.align();
  BOOST_TEST(check_tracking(mesh, problem, 100) >= 25);
  BOOST_TEST(mesh.peers[3]->memory().round == mesh.peers[0]->memory().round);
}

BOOST_AUTO_TEST_CASE(links_that_come_and_go_lead_to_the_same_optimum) {
  const SplitProblem problem(6, linear_model);
  auto options = exact_options;
  options.link_loss = 0.4;
  Mesh mesh(problem.costs, Topology::ring(6), options, Vector::Zero(5));
  BOOST_TEST(check_tracking(mesh, problem, 20) >= 20);
  BOOST_REQUIRE(mesh.run());
  check_all_reach(mesh, ridge_solution(problem));
}

BOOST_AUTO_TEST_CASE(lost_and_reordered_shares_lead_to_the_same_optimum) {
  const SplitProblem problem(5, linear_model);
  for (const double loss : {0.0, 0.01, 0.03, 0.1}) BOOST_TEST_CONTEXT("loss " << loss) {
      auto options = exact_options;
      options.wait = 0.02;
      Mesh mesh(problem.costs, Topology::ring(5), options, Vector::Zero(5));
      mesh.loss = loss;
      mesh.jitter = 0.008;
      BOOST_REQUIRE(mesh.run());
      check_all_reach(mesh, ridge_solution(problem));
    }
}

BOOST_AUTO_TEST_CASE(without_a_dead_peer_the_rest_reach_their_own_optimum_and_name_it) {
  const SplitProblem problem(5, linear_model);
  Mesh mesh(problem.costs, Topology::ring(5), exact_options, Vector::Zero(5));
  mesh.run_to_step(10);
  mesh.kill(4);
  BOOST_REQUIRE(mesh.run());
  check_all_reach(mesh, ridge_solution(problem, 4));
  BOOST_TEST(mesh.peers[1]->board().absent() == std::vector{4});
}

BOOST_AUTO_TEST_CASE(a_stalled_peer_costs_one_wait_and_is_taken_back) {
  const SplitProblem problem(5, linear_model);
  Mesh mesh(problem.costs, Topology::ring(5), exact_options, Vector::Zero(5));
  mesh.run_to_step(5);
  mesh.frozen[2] = true;
  mesh.run_to_step(35);
  BOOST_TEST(mesh.now < 2 * exact_options.wait);
  mesh.run([&] { return mesh.now > 2; });
  mesh.frozen[2] = false;
  BOOST_REQUIRE(mesh.run());
  check_all_reach(mesh, ridge_solution(problem));
}

BOOST_AUTO_TEST_CASE(any_peer_may_die_at_any_time_and_return_even_if_that_cuts_the_mesh) {
  const SplitProblem problem(5, linear_model);
  const Vector optimum = ridge_solution(problem);
  test::check_property(
      [&] {
        const auto within = [](int least, int end) { return *rc::gen::resize(100, rc::gen::inRange(least, end)); };
        const Topology path(5, {{0, 1}, {1, 2}, {2, 3}, {3, 4}});
        Mesh mesh(problem.costs, within(0, 2) ? path : Topology::ring(5), exact_options, Vector::Zero(5));
        mesh.jitter = 0.003;
        const int victim = within(0, 5);
        mesh.run_to_step(within(0, 10));
        const auto checkpoint = mesh.peers[victim]->memory();
        mesh.run_to_step(within(10, 25));
        mesh.kill(victim);
        const double back = mesh.now + 1e-3 * (1 << within(0, 12));
        mesh.run([&] { return mesh.now >= back; });
        mesh.revive(victim, checkpoint);
        RC_ASSERT(mesh.run());
        for (const auto& peer : mesh.peers)
          RC_ASSERT((peer->memory().weights - optimum).norm() < 5e-3 * optimum.norm());
      },
      60);
}

BOOST_AUTO_TEST_CASE(a_peer_that_returns_after_the_end_is_given_the_final_weights) {
  const SplitProblem problem(4, linear_model);
  Mesh mesh(problem.costs, Topology::ring(4), exact_options, Vector::Zero(5));
  mesh.run_to_step(5);
  mesh.kill(1);
  BOOST_REQUIRE(mesh.run());
  mesh.revive(1, {Vector::Zero(5)});
  BOOST_REQUIRE(mesh.run());
  check_all_reach(mesh, ridge_solution(problem, 1));
}

BOOST_AUTO_TEST_CASE(a_step_that_is_far_too_long_is_backed_off) {
  const SplitProblem problem(5, linear_model);
  for (const auto rule : {Rule::next_partial, Rule::next_full, Rule::dgd}) BOOST_TEST_CONTEXT("rule " << int(rule)) {
      auto options = exact_options;
      options.step = {.rule = rule, .lambda = 10, .step = 100, .decay = rule == Rule::dgd ? 0.05 : 0};
      Mesh mesh(problem.costs, Topology::ring(5), options, Vector::Zero(5));
      BOOST_REQUIRE(mesh.run());
      BOOST_TEST(mesh.peers[0]->memory().back_offs > 0);
      check_all_reach(mesh, ridge_solution(problem), 2e-2);
    }
}

BOOST_AUTO_TEST_CASE(a_cost_that_is_never_finite_ends_as_diverged) {
  SplitProblem problem(3, linear_model);
  problem.parts[1].targets[0] = NAN;
  NetworkCost broken(linear_model, {}, problem.parts[1]);
  problem.costs[1] = &broken;
  Mesh mesh(problem.costs, Topology::ring(3), {.most_steps = 5}, Vector::Zero(5));
  BOOST_REQUIRE(mesh.run());
  for (const auto& peer : mesh.peers) BOOST_TEST((peer->verdict() == Verdict::diverged));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::math
