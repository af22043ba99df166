#include "math/completion/anchors.hpp"

#include "math/planning/rank_curve.hpp"
#include "tests/math/core/graphs.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(anchors)

/// The axes as two sites find them, each multiplying only its own rows.
Axes joint_axes(const Matrix& rows, Index rank) {
  Matrix basis = first_basis(rows.cols(), rank, 1);
  Matrix total;
  for (int pass = passes_needed(basis); pass > 0; --pass, basis = orthonormal(total))
    total =
        (covariance_product(rows.topRows(100), basis) + covariance_product(rows.bottomRows(rows.rows() - 100), basis))
            .cast<float>();
  return principal_axes(total);
}

Matrix of_rank(Index rows, Index columns, Index rank, Random& random) {
  return product(gaussian(rows, rank, random), Packed::of(gaussian(rank, columns, random))) /
         std::sqrt(float(rank * columns));
}

BOOST_AUTO_TEST_CASE(distances_between_sites_are_completed_exactly_at_the_rank_of_the_data) {
  Random random(1);
  for (const Index columns : {12, 400}) {
    const Matrix rows = of_rank(300, columns, 9, random);
    const Matrix points = product(rows, Packed::of(rotated(joint_axes(rows, 9).directions.leftCols(9), random)));
    const auto all = row_range(0, 300);
    BOOST_TEST(DistanceTable(points).from(points, all).isApprox(DistanceTable(rows).from(rows, all), 1e-4F));
  }
}

BOOST_AUTO_TEST_CASE(the_axes_are_those_of_the_largest_variance) {
  Random random(2);
  Matrix rows = gaussian(3000, 300, random);
  rows.middleCols(40, 5) *= 6;
  BOOST_TEST(joint_axes(rows, 5).directions.block(40, 0, 5, 5).squaredNorm() > 4.95);
}

BOOST_AUTO_TEST_CASE(the_rank_curve_rises_to_one_at_the_rank_of_the_data_and_auto_stops_there) {
  Random random(3);
  const Matrix rows = of_rank(500, 80, 8, random);
  const Axes axes = joint_axes(rows, usual_rank);
  BOOST_TEST(choose_rank(80, axes.variances) == 8);
  for (const RankPoint& point : rank_curve(rows, axes.directions, 10)) {
    BOOST_TEST(point.rho == double(point.rank) / 82);
    BOOST_TEST((point.gamma > 0.999) == (point.rank >= 8));
    BOOST_TEST((point.recall > 0.999) == (point.rank >= 8));
  }
  BOOST_TEST(choose_rank(784, VectorD::Ones(64)) == usual_rank);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
