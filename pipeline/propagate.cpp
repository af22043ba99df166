#include "math/propagation/solver.hpp"
#include "pipeline/given_labels.hpp"
#include "pipeline/rounds.hpp"

namespace labelmesh::pipeline {
namespace {

std::pair<math::Method, math::Scores> choose_method(const config::Cluster& cluster,
                                                    const math::LabelledGraph& labelled) {
  if (cluster.propagation.method == config::Method::spreading)
    return {math::spreading(labelled, cluster.propagation.alpha), math::Scores::spreading};
  if (cluster.propagation.method == config::Method::poisson) return {math::poisson(labelled), math::Scores::poisson};
  return {math::harmonic(labelled),
          cluster.job.task == config::Task::regression ? math::Scores::regression : math::Scores::harmonic};
}

Unconverged failure_of(const math::Solution& solution, double tolerance, const config::Cluster& cluster) {
  const bool diverged = !std::isfinite(solution.error);
  std::string remedy = diverged ? "lower propagation.step, or remove it" : "raise propagation.max_rounds";
  // Given their usual rounds, conjugate gradients fail only on links too faint for single precision.
  if (cluster.propagation.solver == config::Solver::cg && (diverged || !cluster.propagation.max_rounds))
    remedy = cluster.graph.kind == config::GraphKind::dense
                 ? R"(parts of the graph are barely linked, so raise graph.sigma, or set graph.kind = "knn")"
                 : "parts of the graph are barely linked, so raise graph.neighbours or propagation.max_rounds";
  if (diverged) return {Status::diverged, fmt::format("the scores diverged in round {}; {}", solution.rounds, remedy)};
  return {Status::out_of_rounds,
          fmt::format("the scores have not settled after {} rounds (error {:.2g}, wanted {:.2g}); {}", solution.rounds,
                      solution.error, tolerance, remedy)};
}

/// Each node stands for about `subjects` subjects. `iterate` is the start, if any, and is left for the next job.
Matrix solve(JobContext& job, const math::System& system, Index subjects, Matrix& iterate) {
  const config::Propagation& settings = job.cluster.propagation;
  const bool descent = settings.solver == config::Solver::descent;
  const CodedOperator products(job, system.graph(), "propagation");

  math::SolverOptions options{settings.tolerance.value_or(math::default_tolerance(subjects * system.graph()->size())),
                              settings.max_rounds.value_or(descent ? 100'000 : 2000),
                              system.start_from(job.resume<Matrix>("solver").value_or(iterate))};
  Time last_saved = now();
  options.after_round = [&](double error, const std::function<Matrix()>& current) {
    products.report(error, options.tolerance);
    if (job.earlier && error <= options.tolerance) iterate = current();
    if (now() - last_saved < job.cluster.supervision.checkpoint_interval) return;
    job.save<Matrix>("solver", std::make_shared<Matrix>(current()));
    last_saved = now();
  };
  math::Solution solution = descent ? math::gradient_descent(system, products, settings.step, options)
                                    : math::conjugate_gradients(system, products, options);

  job.summary.solver = {solution.rounds, solution.error, products.code()};
  if (!solution.converged) throw failure_of(solution, options.tolerance, job.cluster);
  return std::move(solution.scores);
}

}  // namespace

Labelling propagate(JobContext& job, const Outcome& outcome) {
  const Neighbourhood& neighbourhood = *outcome.neighbourhood;
  const GivenLabels placed = place_labels(job.cluster, outcome);
  const auto graph = outcome.graph();
  const math::LabelledGraph labelled(*graph, placed.given);
  auto [method, kind] = choose_method(job.cluster, labelled);
  Matrix iterate;
  if (job.summary.reused && job.earlier->classes.names == outcome.classes.names)
    iterate = job.earlier->labelling.iterate;
  const Matrix scores = solve(job, math::System(labelled, std::move(method)),
                              job.summary.job->rows / outcome.completion->points.rows(), iterate);

  Labelling labelling{.reached = labelled.reached(),
                      .offset = placed.offset,
                      .unit = placed.unit,
                      .given = placed.given,
                      .iterate = std::move(iterate)};
  labelling.decision = math::decide({kind, scores, placed.given, neighbourhood.weights, labelling.reached,
                                     outcome.class_shares, job.cluster.propagation.alpha, neighbourhood.sigma > 0});
  if (kind == math::Scores::regression)
    for (const float score : scores.col(0)) labelling.values.push_back(placed.offset + placed.unit * score);
  return labelling;
}

}  // namespace labelmesh::pipeline
