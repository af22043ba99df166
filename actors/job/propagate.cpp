#include "actors/job/given_labels.hpp"
#include "actors/job/rounds.hpp"
#include "math/columns.hpp"
#include "math/propagation/solver.hpp"

namespace labelmesh::actors {
namespace {

std::pair<math::Method, math::Scores> choose_method(const config::Cluster& cluster,
                                                    const math::LabelledGraph& labelled) {
  if (cluster.propagation.method == config::Method::spreading)
    return {math::spreading(labelled, cluster.propagation.alpha), math::Scores::spreading};
  if (cluster.propagation.method == config::Method::poisson) return {math::poisson(labelled), math::Scores::poisson};
  return {math::harmonic(labelled),
          cluster.job.task == config::Task::regression ? math::Scores::regression : math::Scores::harmonic};
}

Matrix solve(JobContext& job, const math::System& system) {
  const config::Propagation& settings = job.cluster.propagation;
  const bool descent = settings.solver == config::Solver::descent;
  const CodedOperator products(job, system.graph(), "propagation");

  math::SolverOptions options{settings.tolerance.value_or(math::default_tolerance(system.graph()->size())),
                              settings.max_rounds.value_or(descent ? 100'000 : 2000),
                              job.resume<Matrix>("solver").value_or(Matrix())};
  Time last_saved = now();
  options.after_round = [&](double error, const std::function<Matrix()>& iterate) {
    products.report({{"residual", error}, {"tolerance", options.tolerance}});
    if (now() - last_saved < job.cluster.supervision.checkpoint_interval) return;
    job.save<Matrix>("solver", std::make_shared<Matrix>(iterate()));
    last_saved = now();
  };
  math::Solution solution = descent ? math::gradient_descent(system, products, settings.step, options)
                                    : math::conjugate_gradients(system, products, options);

  job.summary.update({{"rounds", solution.rounds}, {"residual", solution.error}, {"coding", products.coding()}});
  // Conjugate gradients fail only where weights lie further apart than single precision can tell.
  const char* wider = R"(parts of the dense graph are barely linked, so raise graph.sigma, or set graph.kind = "knn")";
  const bool barely_linked = !descent && !system.graph()->stored() && !settings.max_rounds;
  if (!std::isfinite(solution.error))
    throw Unconverged("diverged", fmt::format("the scores diverged in round {}; {}", solution.rounds,
                                              descent ? "lower propagation.step, or remove it" : wider));
  if (!solution.converged)
    throw Unconverged(
        "out of rounds",
        fmt::format("the scores have not settled after {} rounds (error {:.2g}, wanted {:.2g}); {}", solution.rounds,
                    solution.error, options.tolerance, barely_linked ? wider : "raise propagation.max_rounds"));
  return std::move(solution.scores);
}

}  // namespace

std::shared_ptr<math::Graph> Outcome::graph() const {
  if (neighbourhood->sigma == 0)
    return math::sparse_graph(std::shared_ptr<const math::SparseMatrix>(neighbourhood, &neighbourhood->weights));
  return math::dense_graph({math::gather_rows(completion->points, neighbourhood->row_of_node), neighbourhood->sigma,
                            Vector::Ones(neighbourhood->weights.rows())});
}

Labelling propagate(JobContext& job, const Outcome& outcome) {
  const Neighbourhood& neighbourhood = *outcome.neighbourhood;
  const GivenLabels placed = place_labels(job.cluster, outcome);
  const auto graph = outcome.graph();
  const math::LabelledGraph labelled(*graph, placed.given);
  auto [method, kind] = choose_method(job.cluster, labelled);
  const Matrix scores = solve(job, math::System(labelled, std::move(method)));

  Labelling labelling{.reached = labelled.reached()};
  labelling.decision = math::decide({kind, scores, placed.given, neighbourhood.weights, labelling.reached,
                                     outcome.class_shares, job.cluster.propagation.alpha, neighbourhood.sigma > 0});
  const bool regression = kind == math::Scores::regression;
  if (regression)
    for (const float score : scores.col(0)) labelling.values.push_back(placed.offset + placed.unit * score);
  if (const math::Estimate& estimate = labelling.decision.estimate; estimate.held_out > 0)
    job.summary["estimate"] = {{regression ? "rms_error" : "accuracy", estimate.value * placed.unit},
                               {"low", estimate.low * placed.unit},
                               {"high", estimate.high * placed.unit},
                               {"held_out", estimate.held_out}};
  return labelling;
}

}  // namespace labelmesh::actors
