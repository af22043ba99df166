#include "math/release/grouping.hpp"

#include <numeric>

#include "math/decision/class_densities.hpp"
#include "math/decision/row_scores.hpp"
#include "math/graph/weights.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(grouping)

BOOST_AUTO_TEST_CASE(every_point_is_in_one_group_of_at_least_the_least_size) {
  test::check_property(
      [] {
        Random random(*rc::gen::arbitrary<std::uint32_t>());
        const Index count = 1 + Index(random() % 400);
        const Index least = 2 + Index(random() % 30);
        // Coarse values make many points equal.
        const Matrix points =
            (gaussian(count, 1 + Index(random() % 6), random) * float(1 << random() % 8) / 4).array().round();
        std::vector<RowId> sizes(count, 1);
        if (random() % 2 == 0) std::ranges::generate(sizes, [&] { return 1 + random() % 8; });
        const Partition groups = group_points(points, sizes, least);

        RC_ASSERT((groups.count() == 0) == (std::reduce(sizes.begin(), sizes.end()) < least));
        std::vector<int> seen(count);
        for (Index group = 0; group < groups.count(); ++group) {
          Index subjects = 0;
          for (const RowId point : groups[group]) {
            subjects += sizes[point];
            ++seen[point];
          }
          RC_ASSERT(subjects >= least);
        }
        RC_ASSERT(std::ranges::count(seen, groups.count() > 0) == count);
      },
      300);
}

BOOST_AUTO_TEST_CASE(groups_are_small_and_tight_and_keep_to_their_cluster) {
  Random random(1);
  Matrix points = gaussian(20'000, 4, random);
  for (Index row = 0; row < points.rows(); ++row) points(row, 0) += float(20 * (row % 4));
  const Partition groups = group_points(points, std::vector<RowId>(points.rows(), 1), 5);
  double scatter = 0;
  Index mixed = 0;
  for (Index group = 0; group < groups.count(); ++group) {
    const Matrix members = points(groups[group], Eigen::all);
    scatter += (members.rowwise() - members.colwise().mean()).squaredNorm();
    mixed += std::ranges::any_of(groups[group], [&](RowId row) { return row % 4 != groups[group].front() % 4; });
  }
  BOOST_TEST(mixed == 0);
  BOOST_TEST(groups.count() > points.rows() / 8);
  // Random groups within a cluster would keep four fifths of its variance.
  BOOST_TEST(scatter / double(points.size()) < 0.07);
}

BOOST_AUTO_TEST_CASE(many_copies_of_a_point_fill_many_small_groups) {
  Matrix points = Matrix::Zero(50'001, 2);
  points(7, 1) = 1;
  const Partition groups = group_points(points, std::vector<RowId>(points.rows(), 1), 5);
  BOOST_TEST(groups.count() == 10'000);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(rows_from_means)

BOOST_AUTO_TEST_CASE(the_search_from_other_points_finds_nearly_all_true_neighbours) {
  Random random(2);
  const Matrix means = gaussian(30'000, 3, random);
  const PointIndex targets(means, 1);
  for (const Index count : {3, 20'000}) {
    const Matrix rows = gaussian(count, 3, random);
    const PointIndex queries(rows, 1);
    const Candidates found = search_from(queries.cells, targets.cells, 5);
    const Index checked = std::min<Index>(count, 500);
    const Candidates truth = nearest_rows(rows.topRows(checked), means, 5);
    Index hits = 0;
    for (Index row = 0; row < checked; ++row)
      for (const Candidate each : found.row(queries.node_of_row[row]))
        hits += std::ranges::count(truth.row(row), targets.row_of_node[point_of(each)], point_of);
    BOOST_TEST(double(hits) / double(5 * checked) > 0.97);
  }
}

BOOST_AUTO_TEST_CASE(shared_neighbour_weights_are_symmetric_and_follow_their_formula) {
  Random random(3);
  const PointIndex index(gaussian(300, 3, random), 1);
  const Candidates near = index.neighbours(8, usual_recall);
  const SparseMatrix plain = neighbour_weights(near.leftCols(4));
  const SparseMatrix shared = shared_neighbour_weights(near, 4);
  const auto is_near = [&](RowId node, RowId other) {
    return node == other || std::ranges::count(near.row(node), other, point_of) > 0;
  };
  for (RowId node = 0; node < 300; ++node)
    for (std::size_t e = 0; e < plain.row(node).size(); ++e) {
      const auto [other, weight] = plain.row(node)[e];
      float share = 0;
      for (RowId third = 0; third < 300; ++third) share += float(is_near(node, third) && is_near(other, third)) / 9;
      BOOST_TEST(shared.row(node)[e].value == weight * (share * share + 0.01F), boost::test_tools::tolerance(1e-4F));
    }
}

BOOST_AUTO_TEST_CASE(a_tied_vote_is_settled_by_the_classes_densities) {
  // Two classes at ±1 with the same spread: the log odds are 2x / variance, of which a quarter counts.
  Matrix means(4, 1);
  means << -1.5, -0.5, 0.5, 1.5;
  const SparseMatrix mean_votes{{0, 1, 2, 3, 4}, {{0, 1}, {0, 1}, {1, 1}, {1, 1}}};
  Matrix points(2, 1);
  points << 0.3F, 0.3F;
  Matrix votes(2, 2);
  votes << 0.5, 0.5, 1, 0;
  weigh_by_class_density(means, mean_votes, points, votes);
  BOOST_TEST(std::log(votes(0, 1) / votes(0, 0)) == 2 * 0.3F / (1.1F * 0.25F) / 4, boost::test_tools::tolerance(1e-3F));
  BOOST_TEST(votes.row(0).sum() == 1, boost::test_tools::tolerance(1e-5F));
  BOOST_TEST(votes(1, 1) == 0);
}

BOOST_AUTO_TEST_CASE(a_sites_own_label_speaks_for_its_neighbours_where_no_mean_does) {
  Random random(4);
  Matrix rows = gaussian(40, 2, random);
  rows.bottomRows(20).array() += 100;
  const RowGraph graph(rows, 10);
  const Given own{{graph.node_of_row()[0]}, Matrix::Identity(1, 2)};
  const Matrix scores = graph.scores(graph.near(Cells(CellMap{{0}})), {}, own);
  for (Index row = 0; row < 40; ++row) BOOST_TEST((scores(graph.node_of_row()[row], 0) > 0) == (row < 20));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
