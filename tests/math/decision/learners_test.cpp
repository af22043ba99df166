#include "math/decision/blend_fit.hpp"
#include "math/decision/threshold.hpp"
#include "math/graph/targets.hpp"
#include "math/learners/column_weights.hpp"
#include "math/learners/inverse.hpp"
#include "math/learners/learner.hpp"
#include "math/learners/near_copies.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(learners)

Matrix times(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }

/// Each row is a block of its own.
LabelledSet examples_of(const Matrix& rows, const std::function<Index(Index row)>& class_of) {
  LabelledSet examples{rows, Matrix::Zero(rows.rows(), 2), Vector::Ones(rows.rows()),
                       std::vector<std::uint8_t>(rows.rows()), row_range(0, rows.rows())};
  for (Index row = 0; row < rows.rows(); ++row) examples.targets(row, class_of(row)) = 1;
  return examples;
}

double share_right(const Matrix& predicted, const LabelledSet& examples) {
  return double((predicted.cwiseProduct(examples.targets).rowwise().sum().array() > 0.5F).count()) /
         double(examples.count());
}

BOOST_AUTO_TEST_CASE(a_matrix_times_its_inverse_is_the_identity) {
  test::check_property(
      [] {
        const auto size = *rc::gen::inRange<Index>(1, 90);
        Random random(size);
        const Matrix root = gaussian(size, size + 5, random);
        const Matrix matrix = times(root, root.transpose()) + Matrix::Identity(size, size);
        RC_ASSERT((times(matrix, positive_inverse(matrix)) - Matrix::Identity(size, size)).cwiseAbs().maxCoeff() <
                  1e-3F);
      },
      40);
}

BOOST_AUTO_TEST_CASE(the_linear_model_ends_where_the_gradient_of_its_penalised_loss_is_zero) {
  Random random(1);
  const Matrix rows = gaussian(200, 5, random).array() + 3;
  const Matrix noise = gaussian(200, 1, random);
  LabelledSet examples = examples_of(rows, [&](Index row) { return rows(row, 0) - rows(row, 1) > 2 * noise(row); });
  for (const bool regression : {false, true}) {
    if (regression) examples.targets = rows.col(0) + noise;
    const Linear model = Linear::solve(examples, 7);
    const Matrix errors = examples.targets - model.predict(rows);
    const Matrix centred = rows.rowwise() - rows.colwise().mean();
    BOOST_TEST((times(centred.transpose(), errors) - 7 * model.coefficients.topRows(5)).norm() < 0.02F);
    BOOST_TEST(errors.colwise().sum().norm() < 0.05F);
  }
}

BOOST_AUTO_TEST_CASE(trees_and_kernel_learn_a_chequerboard_and_their_held_out_figures_hold_on_new_rows) {
  Random random(1);
  const auto draw = [&](Index count) {
    const Matrix rows = gaussian(count, 4, random);
    return examples_of(rows, [&](Index row) { return rows(row, 0) * rows(row, 1) > 0; });
  };
  // The larger is past what the kernel takes.
  for (const Index count : {200, 700})
    for (const Learner& blank : Learners::blanks()) {
      const LabelledSet known = draw(count);
      const LabelledSet fresh = draw(1000);
      const auto [model, held_out] = fit(blank, known);
      const double right = share_right(predict(model, fresh.rows), fresh);
      BOOST_TEST((name_of(blank) == "linear" ? right < 0.65 : right > 0.88), name_of(blank) << ' ' << right);
      BOOST_TEST(std::abs(share_right(held_out, known) - right) < 0.08, name_of(blank));
    }
}

BOOST_AUTO_TEST_CASE(no_learner_predicts_a_coin_from_copies_in_its_own_block) {
  Random random(1);
  const Matrix coins = gaussian(100, 1, random);
  LabelledSet examples =
      examples_of(gaussian(100, 5, random).replicate(3, 1), [&](Index row) { return coins(row % 100) > 0; });
  const LabelledSet leaky = examples;
  for (RowId& block : examples.blocks) block %= 100;
  for (const Learner& blank : Learners::blanks())
    BOOST_TEST(share_right(fit(blank, examples).held_out, examples) < 0.62, name_of(blank));
  BOOST_TEST(share_right(fit(Trees(), leaky).held_out, leaky) > 0.95);
}

BOOST_AUTO_TEST_CASE(columns_that_tell_the_class_outweigh_idle_ones_and_chance_favours_none_much) {
  Random random(1);
  Matrix rows = gaussian(100, 12, random);
  std::vector<RowId> classes(100);
  std::fill_n(classes.begin(), 50, 1);
  const Vector idle = column_weights(rows, classes);
  BOOST_TEST(idle.maxCoeff() < 1.5F * idle.minCoeff());
  rows.topLeftCorner(50, 2).array() += 2;
  const Vector weights = column_weights(rows, classes);
  BOOST_TEST(weights.head(2).minCoeff() > 3 * weights.tail(10).maxCoeff());
  BOOST_TEST(column_weights(rows.middleRows(45, 10), std::span(classes).subspan(45, 10)).isOnes());
  BOOST_TEST(quartiles(std::vector<double>{9, 1, 5, 5, 0, 7, 8, 2}) == (std::vector<RowId>{3, 0, 2, 2, 0, 2, 3, 1}));
}

BOOST_AUTO_TEST_CASE(near_copies_are_found_but_the_labels_of_a_tight_cluster_are_none) {
  Random random(1);
  const Matrix patients = gaussian(30, 6, random);
  const auto pairs = near_copies(patients.replicate(2, 1) + 0.02F * gaussian(60, 6, random), gaussian(300, 6, random));
  BOOST_TEST(pairs.size() == 60U);
  for (const auto& [a, b] : pairs) BOOST_TEST(a % 30 == b % 30);
  const auto around = [&](Index each) {
    return Matrix(patients.topRows(3).replicate(each, 1) + 0.02F * gaussian(3 * each, 6, random));
  };
  BOOST_TEST(near_copies(around(5), around(100)).empty());
  BOOST_TEST(near_copies(patients.replicate(2, 1), patients.replicate(5, 1)).empty());
}

/// Rows of two classes, with the exact log-likelihood ratios of unit normals whose means are 2 apart.
HeldOutRows two_normals(Index count, Index of_second, Random& random) {
  HeldOutRows rows{
      {Matrix::Zero(count, 2)}, Matrix::Zero(count, 2), row_range(0, count), std::vector<std::uint8_t>(count, 1)};
  rows.scores[0].col(1) = 2 * gaussian(count, 1, random).array() - 2;
  rows.scores[0].col(1).head(of_second).array() += 4;
  for (Index row = 0; row < count; ++row) rows.targets(row, row < of_second) = 1;
  return rows;
}

BOOST_AUTO_TEST_CASE(the_weights_undo_a_learners_overconfidence_and_drop_one_that_knows_nothing) {
  Random random(1);
  HeldOutRows rows = two_normals(4000, 2000, random);
  rows.scores = {2 * rows.scores[0], gaussian(4000, 2, random)};
  const Vector usual = Vector::Constant(2, 0.5F);
  Blend blend{usual, Vector::Zero(2), Vector::Ones(2)};
  for (int step = 0; step < 3; ++step) {
    HeldOutTotals sent(2, 2);
    sent.unpack(total_up(rows, {}, blend, 2).packed());
    refit_weights(sent, usual, blend);
  }
  BOOST_TEST(std::abs(blend.weights[0] - 0.5) < 0.04);
  BOOST_TEST(blend.weights[1] < 0.05);
}

BOOST_AUTO_TEST_CASE(for_regression_the_weights_and_the_deviation_are_those_of_least_squares) {
  Random random(1);
  HeldOutRows rows = two_normals(2000, 0, random);
  rows.scores = {gaussian(2000, 1, random), gaussian(2000, 1, random)};
  rows.targets = (0.8F * rows.scores[0] + 0.3F * rows.scores[1] + 0.1F * gaussian(2000, 1, random)).array() + 5;
  const Vector usual = Vector::Constant(2, 0.5F);
  Blend blend{usual, Vector::Constant(1, 5), Vector::Ones(1), 1};
  refit_weights(total_up(rows, {}, blend, 1), usual, blend);
  BOOST_TEST((blend.weights - Eigen::Vector2f(0.8F, 0.3F)).norm() < 0.01F);
  BOOST_TEST(std::abs(blend.deviation - 0.1) < 0.005);
}

BOOST_AUTO_TEST_CASE(class_shares_follow_the_unlabelled_rows_only_if_those_contradict_the_labels) {
  Random random(1);
  const auto share_of_second = [&](Index of_labels, Index of_open) {
    const HeldOutRows held = two_normals(200, of_labels, random);
    const OpenRows open{two_normals(5000, of_open, random).scores, 5000};
    const VectorD labels = Eigen::Vector2d(200 - of_labels, of_labels) / 200;
    VectorD shares = labels;
    for (int round = 0; round < 2; ++round) {
      const Blend blend{Vector::Ones(1), shares.array().log().cast<float>(),
                        shares.cwiseQuotient(labels).cast<float>()};
      shares = estimate_shares(total_up(held, open, blend, 2), labels, shares);
    }
    return shares[1];
  };
  BOOST_TEST(std::abs(share_of_second(100, 500) - 0.1) < 0.04);
  BOOST_TEST(std::abs(share_of_second(60, 1500) - 0.3) < 0.005);
}

BOOST_AUTO_TEST_CASE(a_threshold_keeps_equal_probabilities_together) {
  const std::vector<double> probabilities{0.1, 0.5, 0.9, 0.5, 0};
  const OperatingPoint point = threshold_for_recall(probabilities, 0.6).value();
  BOOST_TEST(point.threshold == 0.5);
  BOOST_TEST(point.flagged == 3);
  BOOST_TEST(point.recall() == 0.95, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(threshold_for_recall(probabilities, 1).value().flagged == 4);
  BOOST_TEST(threshold_for_precision(probabilities, 0.65).value().threshold == 0.9);
  BOOST_TEST(!threshold_for_precision(probabilities, 0.95));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
