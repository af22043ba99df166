#include "math/scaling.hpp"

#include "math/random.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::test {
namespace {

Matrix normal_rows(Index rows, Index columns) {
  math::Random random(1);
  return math::gaussian(rows, columns, random);
}

math::Scaling scaling_of(const Matrix& rows, const math::ScalingOptions& options = {}) {
  return math::choose_scaling(math::column_totals(rows, options), options);
}

Matrix scaled_rows(Matrix rows, const math::ScalingOptions& options = {}) {
  scaling_of(rows, options).apply(rows);
  return rows;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scaling)

BOOST_AUTO_TEST_CASE(totals_add_up_across_sites) {
  const Matrix rows = normal_rows(50, 19);
  BOOST_TEST(math::column_totals(rows, {}).isApprox(math::column_totals(rows.topRows(7), {}) +
                                                    math::column_totals(rows.bottomRows(43), {})));
}

BOOST_AUTO_TEST_CASE(mixed_units_are_standardised_around_missing_cells_and_constant_columns) {
  const Matrix rows = scaled_rows(Matrix{{0, 100, 0.1F}, {2, 300, 0.1F}, {NAN, NAN, 0.1F}},
                                  {.rule = math::ScalingOptions::Rule::standard});
  // Two columns of variance 1, filled in two rows of three.
  const float unit = std::sqrt(0.75F);
  BOOST_TEST(rows.isApprox(Matrix{{-unit, -unit, 0}, {unit, unit, 0}, {0, 0, 0}}));
}

BOOST_AUTO_TEST_CASE(the_automatic_rule_draws_in_the_tails_of_mixed_units) {
  Matrix rows = normal_rows(200, 19);
  rows(7, 0) = 1e4;
  const Matrix deviations = scaled_rows(rows, {.rule = math::ScalingOptions::Rule::standard}) * std::sqrt(19.F);
  const Matrix expected = deviations.unaryExpr([](float z) { return std::asinh(1.5F * z) / 1.06F / std::sqrt(19.F); });
  BOOST_TEST(scaled_rows(rows).isApprox(expected, 1e-5F));
}

BOOST_AUTO_TEST_CASE(pixels_and_embeddings_are_left_alone_but_not_beside_a_column_in_other_units) {
  Matrix pixels = normal_rows(2000, 64);
  Matrix embedding = pixels;
  for (Index j = 0; j < 64; ++j) {
    pixels.col(j) = (pixels.col(j).array() > j / 22.F).cast<float>() * 255;
    embedding.col(j) /= std::sqrt(j + 1.F);
  }
  BOOST_TEST(!scaling_of(pixels).standardised);
  BOOST_TEST(!scaling_of(embedding).standardised);
  BOOST_TEST(scaling_of(pixels, {.rule = math::ScalingOptions::Rule::standard}).standardised);
  embedding.col(9) *= 100;
  BOOST_TEST(scaling_of(embedding).standardised);
  BOOST_TEST(!scaling_of(embedding, {.rule = math::ScalingOptions::Rule::none}).standardised);
}

BOOST_AUTO_TEST_CASE(the_unit_of_the_data_does_not_matter) {
  for (const bool cosine : {false, true})
    for (const float stretch : {1.F, 50.F}) {
      Matrix rows = normal_rows(100, 21);
      rows.col(0) *= stretch;
      const Matrix expected = scaled_rows(rows, {.cosine = cosine});
      BOOST_TEST(expected.squaredNorm() / 100 == 1, boost::test_tools::tolerance(0.1F));
      for (const float unit : {1e-25F, 1e-6F, 1e6F, 1e25F})
        BOOST_TEST(scaled_rows(rows * unit, {.cosine = cosine}).isApprox(expected, 1e-4F));
    }
}

BOOST_AUTO_TEST_CASE(the_cosine_metric_ignores_the_length_of_a_row) {
  const Matrix rows = scaled_rows(Matrix{{1, 2}, {100, 200}, {2, -1}, {0, 0}}, {.cosine = true});
  BOOST_TEST(rows.row(0).isApprox(rows.row(1)));
  BOOST_TEST((rows.row(0) - rows.row(2)).norm() > 1);
  BOOST_TEST(rows.allFinite());
}

BOOST_AUTO_TEST_CASE(a_missing_cell_becomes_its_conditional_mean_under_the_precision) {
  // The inverse of the covariance [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]].
  const math::Scaling scaling{.centre = Vector::Zero(3),
                              .factor = Vector::Ones(3),
                              .precision = Matrix{{1, -0.8F, 0}, {-0.8F, 1, 0}, {0, 0, 0.36F}} / 0.36F};
  Matrix rows{{2, NAN, NAN}, {NAN, NAN, 1}};
  scaling.apply(rows);
  BOOST_TEST((rows - Matrix{{2, 1.6F, 0}, {0, 0, 1}}).isZero(1e-5F));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
