#include "math/kernels/fixed_point.hpp"

#include "math/graph/targets.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/instruction_sets.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(fixed_point)

MatrixD squared_distances(const Matrix& queries, const Matrix& points) {
  MatrixD exact(queries.rows(), points.rows());
  for (Index i = 0; i < queries.rows(); ++i)
    exact.row(i) = (points.cast<double>().rowwise() - queries.row(i).cast<double>()).rowwise().squaredNorm();
  return exact;
}

BOOST_AUTO_TEST_CASE(distances_are_right_to_a_share_of_the_offsets_for_any_shape_and_scale) {
  test::on_each_instruction_set([] {
    test::check_property(
        [](std::uint64_t seed) {
          Random random(seed);
          const Index rank = 1 + random() % 140;
          const auto of_all_sizes = [&](Index rows) {
            Matrix points = gaussian(rows, rank, random);
            for (auto row : points.rowwise()) row *= std::pow(10.0F, float(random() % 25) - 12);
            return points;
          };
          const Matrix queries = of_all_sizes(1 + random() % 60);
          const Matrix points = of_all_sizes(1 + random() % 150);
          const Targets targets(points, Eigen::RowVectorXf::Zero(rank));
          const Matrix found = targets.distances(queries, row_range(0, queries.rows()));
          const MatrixD exact = squared_distances(queries, points);
          for (Index i = 0; i < exact.rows(); ++i)
            for (Index j = 0; j < exact.cols(); ++j)
              RC_ASSERT(std::abs(found(i, j) - exact(i, j)) <
                        3e-4 * (queries.row(i).squaredNorm() + points.row(j).squaredNorm()));
          const Matrix errors = targets.points() - points;
          RC_ASSERT(
              (errors.rowwise().lpNorm<Eigen::Infinity>().array() < 3.1e-5 * points.rowwise().norm().array()).all());
        },
        30);
  });
}

BOOST_AUTO_TEST_CASE(small_whole_numbers_are_exact) {
  Random random(1);
  const Matrix points = (20 * gaussian(40, 11, random)).array().round();
  test::on_each_instruction_set([&] {
    const Targets targets(points, points.row(3));
    BOOST_TEST((targets.points() == points));
    BOOST_TEST((targets.distances(points, row_range(0, 40)).cast<double>() == squared_distances(points, points)));
  });
}

BOOST_AUTO_TEST_CASE(the_longest_offsets_do_not_overflow) {
  // These lie along one axis, on both sides of the lengths at which the step doubles.
  Matrix points = Matrix::Zero(12, 3);
  points.col(2) << 1, 0.99999F, 0.9995F, 0.999F, 1.0001F, 0, -1, -0.99999F, -0.9995F, -0.999F, -1.0001F, 1e-30F;
  test::on_each_instruction_set([&] {
    const Matrix found = Targets(points, Eigen::RowVectorXf::Zero(3)).distances(points, row_range(0, 12));
    BOOST_TEST((found.cast<double>() - squared_distances(points, points)).cwiseAbs().maxCoeff() < 3e-4);
  });
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
