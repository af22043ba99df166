#include <Eigen/LU>

#include "math/propagation/solver.hpp"
#include "tests/math/core/graphs.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(propagation)

/// A connected graph whose first six nodes are labelled, with the matrices of the closed forms.
struct Problem {
  Problem(std::uint64_t seed, bool dense) : random(seed), graph(random_graph(40 + random() % 60, dense, random)) {
    for (Index i = 0; i < 6; ++i) given.values(i, i % 3) = 1;
    labels.topRows(6) = given.values.cast<double>();
  }

  Random random;
  std::shared_ptr<Graph> graph;
  Index n = graph->size();
  Given given{row_range(0, 6), Matrix::Zero(6, 3)};
  Eigen::MatrixXd weights = written_out(*graph);
  VectorD degree = weights.rowwise().sum();
  Eigen::MatrixXd laplacian = Eigen::MatrixXd(degree.asDiagonal()) - weights;
  Eigen::MatrixXd labels = Eigen::MatrixXd::Zero(n, 3);

  Eigen::MatrixXd harmonic_scores() const {
    Eigen::MatrixXd scores = labels;
    scores.bottomRows(n - 6) = laplacian.bottomRightCorner(n - 6, n - 6).lu().solve(weights.bottomRows(n - 6) * labels);
    return scores;
  }
};

double departure(const Solution& found, const Eigen::MatrixXd& expected) {
  return found.converged
             ? (found.scores.cast<double>() - expected).cwiseAbs().maxCoeff() / expected.cwiseAbs().maxCoeff()
             : INFINITY;
}

Solution solve_here(const System& system, double tolerance = 1e-4) {
  return conjugate_gradients(system, *system.graph(), {.tolerance = tolerance});
}

BOOST_AUTO_TEST_CASE(each_method_matches_its_closed_form_on_sparse_and_dense_graphs) {
  test::check_property(
      [](std::uint64_t seed, bool dense) {
        const Problem p(seed, dense);
        const LabelledGraph labelled(*p.graph, p.given);
        RC_PRE(labelled.component_means.rows() == 1 && std::ranges::count(labelled.reached(), 0) == 0);
        RC_ASSERT(departure(solve_here(System(labelled, harmonic(labelled))), p.harmonic_scores()) < 1e-3);

        const VectorD scale = p.degree.cwiseSqrt().cwiseInverse();
        const Eigen::MatrixXd spread =
            Eigen::MatrixXd::Identity(p.n, p.n) - 0.99 * scale.asDiagonal() * p.weights * scale.asDiagonal();
        RC_ASSERT(departure(solve_here(System(labelled, spreading(labelled, 0.99))), spread.lu().solve(p.labels)) <
                  1e-3);

        Eigen::MatrixXd sources = p.labels;
        sources.topRows(6).array() -= 1.0 / 3;
        const Eigen::MatrixXd pinned = p.laplacian + p.degree * p.degree.transpose();
        RC_ASSERT(departure(solve_here(System(labelled, poisson(labelled))), pinned.lu().solve(sources)) < 1e-3);
      },
      30);
}

BOOST_AUTO_TEST_CASE(descent_reaches_the_same_scores_and_a_wild_step_is_reported) {
  for (const bool dense : {false, true}) {
    const Problem p(3, dense);
    const LabelledGraph labelled(*p.graph, p.given);
    const System system(labelled, harmonic(labelled));
    const SolverOptions options{.tolerance = 1e-3, .max_rounds = 100'000};
    BOOST_TEST(departure(gradient_descent(system, *system.graph(), std::nullopt, options), p.harmonic_scores()) < 3e-3);
    BOOST_TEST(departure(gradient_descent(system, *system.graph(), 0.4 / p.degree.maxCoeff(), options),
                         p.harmonic_scores()) < 1e-2);
    BOOST_TEST(std::isnan(gradient_descent(system, *system.graph(), 10, options).error));
  }
}

BOOST_AUTO_TEST_CASE(a_fixed_step_is_the_printed_iteration) {
  const Problem p(5, true);
  const LabelledGraph labelled(*p.graph, p.given);
  const System system(labelled, harmonic(labelled));
  Eigen::MatrixXd f = p.labels;
  f.bottomRows(p.n - 6).setConstant(1.0 / 3);
  for (int round = 0; round < 5; ++round)
    f.bottomRows(p.n - 6) -= 2 * 0.01 * Eigen::MatrixXd(p.laplacian * f).bottomRows(p.n - 6);
  const Solution found = gradient_descent(system, *system.graph(), 0.01, {.tolerance = 0, .max_rounds = 5});
  BOOST_TEST(found.scores.cast<double>().isApprox(f, 1e-5));
}

BOOST_AUTO_TEST_CASE(a_long_path_is_cut_in_the_middle) {
  for (const auto& [nodes, neighbours] : {std::pair<Index, Index>{300, 2}, {3000, 2}, {10000, 10}}) {
    const auto graph = sparse_graph(exact_graph(Vector::LinSpaced(nodes, 0, float(nodes - 1)), neighbours));
    const Given given{{0, RowId(nodes - 1)}, Matrix::Identity(2, 2)};
    const LabelledGraph labelled(*graph, given);
    const Solution found = solve_here(System(labelled, harmonic(labelled)), default_tolerance(nodes));
    BOOST_TEST(found.converged, nodes);
    BOOST_TEST((found.scores.col(0).array() > found.scores.col(1).array()).head(nodes / 2 - 1).all(), nodes);
    BOOST_TEST((found.scores.col(0).array() < found.scores.col(1).array()).tail(nodes / 2 - 1).all(), nodes);
  }
}

BOOST_AUTO_TEST_CASE(a_dense_graph_settles_in_few_rounds_however_narrow_or_wide_its_weights) {
  Random random(1);
  const Matrix points = gaussian(1500, 3, random);
  const Given given{row_range(0, 4), Matrix::Identity(4, 4)};
  const double usual = choose_sigma(nearest_rows(points, points, 11));
  // Without a preconditioner, the usual σ takes over 300 rounds on such points.
  for (const double sigma : {usual, 2 * usual, 50 * usual}) {
    const auto graph = dense_graph({points, sigma, Vector::Ones(1500)});
    const LabelledGraph labelled(*graph, given);
    for (Method method : {harmonic(labelled), spreading(labelled, 0.99), poisson(labelled)}) {
      const Solution found = solve_here(System(labelled, std::move(method)));
      BOOST_TEST(found.converged, sigma);
      BOOST_TEST(found.rounds < (sigma == usual ? 250 : 100), sigma << ": " << found.rounds);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_component_without_a_label_is_not_reached) {
  const auto graph = sparse_graph(exact_graph(Eigen::Vector4f(0, 1, 100, 101), 1));
  const Given given{{0}, Matrix{{0, 1}}};
  const LabelledGraph labelled(*graph, given);
  BOOST_TEST((labelled.reached() == std::vector<std::uint8_t>{1, 1, 0, 0}));
  for (Method method : {harmonic(labelled), spreading(labelled, 0.9), poisson(labelled)}) {
    const Solution found = solve_here(System(labelled, std::move(method)));
    BOOST_TEST(found.converged);
    BOOST_TEST(found.scores(1, 1) > found.scores(1, 0));
    BOOST_TEST(found.scores.bottomRows(2).isZero(0));
  }
}

BOOST_AUTO_TEST_CASE(many_classes_on_a_large_graph_are_solved_a_few_at_a_time_to_the_same_scores) {
  Random random(1);
  Matrix points = gaussian(51'000, 3, random);
  std::vector<RowId> rows = row_range(0, points.rows());
  const Cells cells = make_cells(points, rows, 1);
  const auto graph = sparse_graph(neighbour_weights(search_neighbours(cells, cells.all(), 8, 1)));
  const auto scores = [&](const Matrix& values) {
    const Given given{sample(points.rows(), 20, random = Random(2)), values};
    const LabelledGraph labelled(*graph, given);
    return solve_here(System(labelled, harmonic(labelled)), 1e-3).scores;
  };
  const Matrix all = Matrix::Identity(20, 20);
  BOOST_TEST(scores(all).rightCols(6).isApprox(scores(all.rightCols(6)), 2e-3F));
}

/// Spoils one product, as a wrong reply that passed its check would.
struct Spoiling final : Operator {
  explicit Spoiling(const Operator& right, float factor = 0.97F) : right(right), factor(factor) {}
  Matrix apply(const Matrix& x) const override { return right.apply(x) * (++calls == 2 ? factor : 1); }
  const Operator& right;
  float factor;
  mutable int calls = 0;
};

BOOST_AUTO_TEST_CASE(the_final_residual_catches_a_wrong_product) {
  const Problem p(7, false);
  const LabelledGraph labelled(*p.graph, p.given);
  const System system(labelled, harmonic(labelled));
  BOOST_TEST(departure(conjugate_gradients(system, Spoiling(*system.graph()), {.tolerance = 1e-4}),
                       p.harmonic_scores()) < 1e-3);
}

BOOST_AUTO_TEST_CASE(both_solvers_stop_at_the_first_number_that_is_not_finite) {
  const Problem p(7, false);
  const LabelledGraph labelled(*p.graph, p.given);
  const System system(labelled, harmonic(labelled));
  for (const float factor : {NAN, INFINITY})
    for (const Solution& found : {conjugate_gradients(system, Spoiling(*system.graph(), factor), {}),
                                  gradient_descent(system, Spoiling(*system.graph(), factor), std::nullopt, {})}) {
      BOOST_TEST(found.rounds == 2);
      BOOST_TEST(!found.converged);
      BOOST_TEST(std::isnan(found.error));
    }
}

BOOST_AUTO_TEST_CASE(a_solve_that_runs_out_of_rounds_says_so_and_can_be_resumed) {
  const Problem p(9, false);
  const LabelledGraph labelled(*p.graph, p.given);
  const System system(labelled, harmonic(labelled));
  Matrix saved;
  const Solution cut = conjugate_gradients(system, *system.graph(),
                                           {1e-4, 8, {}, [&](double, const auto& iterate) { saved = iterate(); }});
  BOOST_TEST(!cut.converged);
  const Solution resumed = conjugate_gradients(system, *system.graph(), {.tolerance = 1e-4, .start = saved});
  BOOST_TEST(departure(resumed, p.harmonic_scores()) < 1e-3);
  BOOST_TEST(resumed.rounds < solve_here(system).rounds);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
