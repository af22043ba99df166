#include "math/graph/bridges.hpp"

#include "math/propagation/solver.hpp"
#include "tests/math/core/graphs.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(bridges)

/// Clumps of equally many points about these centres, and their graph of 5 neighbours.
struct Clumps {
  Clumps(const Matrix& centres, Index size, float deviation)
      : size(size), points(scattered(centres, size, deviation)), index(points, 1) {}

  static Matrix scattered(const Matrix& centres, Index size, float deviation) {
    Random random(1);
    Matrix points = deviation * gaussian(centres.rows() * size, centres.cols(), random);
    for (Index row = 0; row < points.rows(); ++row) points.row(row) += centres.row(row / size);
    return points;
  }

  RowId node_in(Index clump) const { return index.node_of_row[clump * size]; }

  std::shared_ptr<Graph> bridged(const std::vector<RowId>& sources) const {
    SparseMatrix weights = plain;
    Bridges(plain, points, index, 5).add_to(weights, sources);
    return sparse_graph(std::move(weights));
  }

  /// For each clump, whether a path leads to it from the first.
  std::vector<int> linked(const std::vector<RowId>& sources) const {
    const std::vector<RowId> component = bridged(sources)->components();
    std::vector<int> marks(points.rows() / size);
    for (Index clump = 0; clump < std::ssize(marks); ++clump)
      marks[clump] = component[node_in(clump)] == component[node_in(0)];
    return marks;
  }

  Index size;
  Matrix points;
  PointIndex index;
  SparseMatrix plain = neighbour_weights(index.neighbours(5, 1));
};

BOOST_AUTO_TEST_CASE(only_a_gap_wider_than_all_that_is_reached_stays_open) {
  const Clumps clumps(Matrix{{0, 0}, {1, 0}, {1.9, 0}, {4, 0}, {30, 0}, {0, 40}}, 8, 1e-3);
  // The third clump widens the span enough for the fourth.
  BOOST_TEST(clumps.linked({clumps.node_in(0), clumps.node_in(1)}) == (std::vector{1, 1, 1, 1, 0, 0}));
  BOOST_TEST(clumps.linked({clumps.node_in(0)}) == (std::vector{1, 0, 0, 0, 0, 0}));
  BOOST_TEST(clumps.linked({clumps.node_in(0), clumps.node_in(4)}) == (std::vector{1, 1, 1, 1, 1, 0}));
}

BOOST_AUTO_TEST_CASE(a_clump_keeps_its_own_label_or_takes_that_of_the_nearer_clump) {
  const Clumps clumps(Matrix{{0, 0}, {1, 0}, {4, 0}}, 30, 1e-3);
  const Given given = average_labels({{clumps.node_in(0), 0, 1}, {clumps.node_in(2), 1, 1}}, 2);
  const auto graph = clumps.bridged(given.nodes);
  const Eigen::MatrixXd weights = written_out(*graph);
  BOOST_TEST(weights.isApprox(weights.transpose()));
  const LabelledGraph labelled(*graph, given);
  const System system(labelled, harmonic(labelled));
  const Solution found = conjugate_gradients(system, *system.graph(), {.tolerance = 1e-4});
  BOOST_TEST_REQUIRE(found.converged);
  for (Index row = 0; row < 90; ++row)
    BOOST_TEST(found.scores(clumps.index.node_of_row[row], row / 60) > (row / 30 == 1 ? 0.75 : 0.95), row);
}

BOOST_AUTO_TEST_CASE(components_that_fill_many_cells_find_each_other_and_the_solver_crosses_their_faint_bridge) {
  const Clumps clumps(Matrix{{0, 0, 0}, {12, 0, 0}}, 15'000, 1);
  const Given given = average_labels({{clumps.index.node_of_row[0], 0, 1}, {clumps.index.node_of_row[1], 1, 1}}, 2);
  const auto graph = clumps.bridged(given.nodes);
  const LabelledGraph labelled(*graph, given);
  BOOST_TEST(std::ranges::count(labelled.reached(), 0) == 0);
  const System system(labelled, harmonic(labelled));
  BOOST_TEST(conjugate_gradients(system, *system.graph(), {.tolerance = 1e-4, .max_rounds = 200}).converged);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
