#include <Eigen/Cholesky>

#include "math/training/laprls.hpp"
#include "math/training/stand_ins.hpp"
#include "tests/math/training/problems.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
namespace {

/// The largest error of the gradient against central differences, as a share of its largest entry.
double gradient_error(Cost& cost, const Vector& weights) {
  Vector gradient;
  Vector unused;
  cost.evaluate(weights, gradient);
  double worst = 0;
  for (Index i = 0; i < weights.size(); ++i) {
    const Vector nudge = 4e-3F * Vector::Unit(weights.size(), i);
    const double slope = (cost.evaluate(weights + nudge, unused) - cost.evaluate(weights - nudge, unused)) / 8e-3;
    worst = std::max(worst, std::abs(slope - gradient[i]));
  }
  return worst / gradient.cwiseAbs().maxCoeff();
}

Vector random_weights(Index size, Random& random) { return 0.5F * gaussian(size, 1, random); }

}  // namespace

BOOST_AUTO_TEST_SUITE(training_models)

BOOST_AUTO_TEST_CASE(gradients_of_every_loss_and_depth_match_finite_differences) {
  test::check_property(
      [] {
        const auto kind = *rc::gen::element(Loss::Kind::squared, Loss::Kind::cross_entropy, Loss::Kind::margin);
        const auto within = [](int least, int end) { return *rc::gen::resize(100, rc::gen::inRange(least, end)); };
        const Index outputs = kind == Loss::Kind::squared ? 1 : within(kind == Loss::Kind::margin ? 1 : 2, 5);
        Network network{{within(1, 6)}};
        for (int layers = within(0, 3); layers > 0; --layers) network.widths.push_back(within(1, 6));
        network.widths.push_back(outputs);
        Random random(within(0, 1000));
        auto examples = test::random_inputs(within(20, 250), network.widths.front(), 0, random);
        for (std::size_t m = 0; m < examples.targets.size(); ++m) {
          const bool unlabelled = kind == Loss::Kind::margin && m % 2 == 0;
          examples.targets[m] = unlabelled ? -1 : float(random() % std::max<Index>(outputs, 2));
          examples.weights[m] = float(1 + random() % 10) / 10;
        }
        NetworkCost cost(network, {kind, Vector::Constant(outputs, 0.2F)}, examples);
        RC_ASSERT(gradient_error(cost, random_weights(network.size(), random)) < 5e-3);
      },
      40);
}

BOOST_AUTO_TEST_CASE(the_jacobian_matches_finite_differences) {
  Random random(1);
  const Network network{{4, 5, 3, 2}};
  const Vector weights = random_weights(network.size(), random);
  const Matrix inputs = test::random_inputs(7, 4, 0, random).inputs;
  for (Index output = 0; output < 2; ++output) {
    const Matrix rows = jacobian(network, weights, inputs, Eigen::RowVectorXf::Unit(2, output).replicate(7, 1));
    for (Index i = 0; i < weights.size(); ++i) {
      const Vector nudge = 1e-2F * Vector::Unit(weights.size(), i);
      const Matrix change = PackedNetwork(network, weights + nudge).forward(inputs).back() -
                            PackedNetwork(network, weights - nudge).forward(inputs).back();
      BOOST_TEST((change.col(output) / 2e-2F - rows.col(i)).cwiseAbs().maxCoeff() < 1e-3);
    }
  }
}

BOOST_AUTO_TEST_CASE(without_hidden_layers_the_curvature_is_the_second_derivative) {
  for (const auto kind : {Loss::Kind::squared, Loss::Kind::cross_entropy}) {
    Random random(2);
    const Network network{{3, kind == Loss::Kind::squared ? 1 : 4}};
    NetworkCost cost(network, {kind}, test::random_inputs(300, 3, 0, random));
    const Vector weights = random_weights(network.size(), random);
    const Vector v = random_weights(network.size(), random);
    Vector above;
    Vector below;
    cost.evaluate(weights + 1e-2F * v, above);
    cost.evaluate(weights - 1e-2F * v, below);
    const Vector image = (above - below) / 2e-2F + 10 * v;
    BOOST_TEST((cost.curvature(weights).solve(image, 10) - v).norm() < 1e-2 * v.norm());
  }
}

BOOST_AUTO_TEST_CASE(kronecker_factors_are_exact_for_a_wide_linear_model_of_low_rank) {
  Random random(3);
  const Network network{{400, 1}};
  auto examples = test::random_inputs(500, 400, 0, random);
  examples.inputs = gaussian(500, 20, random) * gaussian(20, 401, random);
  const Vector v = examples.inputs.row(0).transpose();
  const Vector image = examples.inputs.transpose() * (examples.inputs * v);
  NetworkCost cost(network, {}, examples);
  BOOST_REQUIRE(network.size() > NetworkCost::most_dense);
  BOOST_TEST((cost.curvature(Vector::Zero(401)).solve(image, 0.1F) - v).norm() < 5e-2 * v.norm());
}

BOOST_AUTO_TEST_CASE(a_network_whose_weights_squared_would_fill_terabytes_takes_a_downhill_step) {
  Random random(4);
  const Network network{{3000, 300, 3}};
  NetworkCost cost(network, {Loss::Kind::cross_entropy}, test::random_inputs(40, 3000, 0, random));
  const Vector weights = network.start(1);
  Vector gradient;
  const double before = cost.evaluate(weights, gradient);
  const Vector move = minimise_surrogate(cost.curvature(weights), 1, 1, gradient, weights, {.lambda = 0});
  BOOST_TEST(cost.evaluate(weights + 0.15F * move, gradient) < 0.9 * before);
}

BOOST_AUTO_TEST_CASE(the_gradient_of_the_distance_cost_matches_finite_differences) {
  Random random(5);
  const Matrix rows = gaussian(30, 6, random);
  const Matrix projected = rows * random_projection(6, 3, 1);
  DistanceCost cost(rows.middleRows(8, 9), projected, 8);
  BOOST_TEST(gradient_error(cost, projected.reshaped<Eigen::RowMajor>()) < 5e-3);
}

BOOST_AUTO_TEST_CASE(the_peers_laprls_solutions_add_up_to_the_direct_pooled_one) {
  constexpr Index n = 60;
  Random random(6);
  const Matrix points = gaussian(n, 3, random);
  Vector labelled = Vector::Zero(n);
  labelled.head(12).setOnes();
  const Matrix targets = labelled.asDiagonal() * gaussian(n, 2, random);
  const LapRlsOptions options{.neighbours = 4, .ambient = 0.05F, .intrinsic = 0.5F};
  KernelMachine machine{Matrix::Identity(3, 3), points, Matrix::Zero(n, 2)};
  for (const Index first : {0, 4, 8}) {
    Matrix own = Matrix::Zero(n, 2);
    own.middleRows(first, 4) = targets.middleRows(first, 4);
    const auto solution = solve_laprls(points, labelled, own, options);
    BOOST_TEST(solution.converged);
    machine.coefficients += solution.coefficients;
    machine.width = solution.width;
  }

  MatrixD kernel(n, n);
  MatrixD graph = MatrixD::Zero(n, n);
  for (Index i = 0; i < n; ++i) {
    const VectorD distances = (points.rowwise() - points.row(i)).rowwise().squaredNorm().cast<double>();
    kernel.row(i) = (-distances / machine.width).array().exp();
    for (Index j = 0; j < n; ++j) graph(i, j) = j != i && (distances.array() < distances[j]).count() <= 4;
  }
  graph = (graph + graph.transpose()).eval();
  const VectorD scale = graph.rowwise().sum().cwiseSqrt().cwiseInverse();
  const MatrixD laplacian = MatrixD::Identity(n, n) - scale.asDiagonal() * graph * scale.asDiagonal();
  // With f = K α the system is (J + γ_I L + γ_A K⁻¹) f = Y.
  const MatrixD system = MatrixD(labelled.cast<double>().asDiagonal()) + 0.5 * laplacian +
                         0.05 * kernel.llt().solve(MatrixD::Identity(n, n));
  const MatrixD direct = system.llt().solve(MatrixD(targets.cast<double>()));
  BOOST_TEST((machine.outputs(points).cast<double>() - direct).norm() < 1e-2 * direct.norm());
}

BOOST_AUTO_TEST_CASE(stand_ins_keep_their_means_weight_and_class_and_differ_from_it_as_that_class_does) {
  // The first class varies along the first axis only, and the second along the second.
  Random random(1);
  Examples means{Matrix::Zero(200, 3)};
  for (Index i = 0; i < 200; ++i) {
    means.inputs(i, i % 2) = gaussian(1, 1, random)(0);
    means.inputs(i, 2) = 1;
    means.targets.push_back(float(i % 2));
    means.weights.push_back(float(1 + i));
  }
  const Examples scattered = scatter_about_means(means, 1);
  BOOST_TEST_REQUIRE(scattered.inputs.rows() == 200 * stand_ins_per_mean);
  Index moved = 0;
  for (Index i = 0; i < scattered.inputs.rows(); ++i) {
    const Index mean = i / stand_ins_per_mean;
    BOOST_TEST(scattered.targets[i] == means.targets[mean]);
    BOOST_TEST(scattered.weights[i] * stand_ins_per_mean == means.weights[mean]);
    BOOST_TEST(scattered.inputs(i, 1 - mean % 2) == 0);
    BOOST_TEST(scattered.inputs(i, 2) == 1);
    moved += scattered.inputs.row(i) != means.inputs.row(mean);
  }
  BOOST_TEST(moved > 300);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::math
