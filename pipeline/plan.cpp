#include "pipeline/plan.hpp"

#include "math/coding/code.hpp"
#include "math/narrow.hpp"
#include "math/parallel.hpp"
#include "math/planning/latency.hpp"
#include "pipeline/allocation.hpp"
#include "pipeline/given_labels.hpp"
#include "pipeline/job.hpp"

namespace labelmesh::pipeline {
namespace {

messages::RankCurve measure_ranks(JobContext& job) {
  auto contributions = greet_sites(job);
  std::vector<double> weights;
  weights.reserve(contributions.size());
  for (const auto& contribution : contributions) weights.push_back(double(contribution.groups));
  const messages::SealedState state = agree(job, std::move(contributions), true);
  const auto curves = job.ask_sites(messages::MeasureRanks{state});

  // The sites' curves, averaged by their rows.
  messages::RankCurve mean = std::ranges::max(curves, {}, [](const auto& curve) { return curve.points.size(); });
  for (std::size_t i = 0; i < mean.points.size(); ++i) {
    Eigen::Vector3d sums = Eigen::Vector3d::Zero();
    for (std::size_t site = 0; site < curves.size(); ++site)
      if (i < curves[site].points.size())
        sums += weights[site] * Eigen::Vector3d(curves[site].points[i].gamma, curves[site].points[i].recall, 1);
    mean.points[i].gamma = sums[0] / sums[2];
    mean.points[i].recall = sums[1] / sums[2];
  }
  return mean;
}

/// Rounds on a random iterate, under one scheme.
struct Probe {
  std::shared_ptr<const messages::Encoding> encoding;
  std::vector<math::Timing> timings;
  std::vector<double> rounds;
  double setup_seconds = 0;

  Probe(JobContext& job, const std::shared_ptr<const math::Encodable>& source, const Matrix& x, config::Scheme scheme,
        double seconds) {
    job.executor.encode({source, "probe", scheme});
    setup_seconds = job.executor.multiply(0, x).seconds;
    for (const Time start = now(); rounds.size() < 5 || (rounds.size() < 200 && seconds_since(start) < seconds);) {
      const messages::Round round = job.executor.multiply(std::ssize(rounds) + 1, x);
      if (std::exchange(encoding, round.encoding) != round.encoding) timings.clear();
      rounds.push_back(round.seconds);
      for (const auto& arrival : round.first) timings.push_back(arrival.timing);
    }
    job.executor.encode({});
    setup_seconds = std::max(0.0, setup_seconds - typical());
  }

  double typical() const { return math::measured_kth_of(rounds, 2, 3); }
};

math::Route measure_route(JobContext& job, const std::vector<std::string>& holders) {
  // To all at once, as in a round. The best of a few tries is the route's own time.
  const auto echo = [&](std::size_t bytes) {
    double best = INFINITY;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Time start = now();
      job.ask(holders, [&](std::size_t) { return messages::Echo{io::Bytes(bytes)}; });
      best = std::min(best, seconds_since(start));
    }
    return best;
  };
  const std::size_t bytes = (2 << 20) / holders.size();
  const double latency = echo(0);
  return {latency, std::max(0.0, echo(bytes) - latency) / double(2 * bytes * holders.size()),
          holders_per_core(job.cluster, holders)};
}

/// Every scheme and k, with what it would cost, from a probe in which all holders answer.
std::vector<Forecast> forecasts(const math::RoundModel& model, const Probe& uncoded, double rounds) {
  const math::Layout& measured = uncoded.encoding->layout;
  const std::vector<double> equal(measured.holders, 1);
  std::vector<Forecast> options;
  const auto add = [&](config::Scheme scheme, Index k, const math::Generator& generator) {
    const auto forecast = model.forecast(math::make_layout(measured.size, equal, k, generator));
    const double setup = uncoded.setup_seconds + forecast.setup_seconds - model.forecast(measured).setup_seconds;
    options.push_back(
        {scheme, k, forecast.round_seconds, forecast.round_bytes, setup + rounds * forecast.round_seconds});
  };
  add(config::Scheme::uncoded, measured.holders, math::mds_generator);
  for (Index k = measured.holders - 1; k >= 1; --k) add(config::Scheme::mds, k, math::mds_generator);
  for (Index k = measured.holders / 2; k >= 1; --k) add(config::Scheme::replication, k, math::replication_generator);
  return options;
}

/// The last option is the server alone, which waits for nobody. So it also wins where a lead is only the probes' noise:
/// if the lead is small, or if all clients share the server's cores.
Forecast best_of(const std::vector<Forecast>& options, const config::Cluster& cluster) {
  const Forecast fastest = std::ranges::min(options, {}, &Forecast::total_seconds);
  const bool one_host = std::ranges::all_of(cluster.clients, &config::Client::runs_with_launcher);
  return !one_host && fastest.total_seconds < 0.8 * options.back().total_seconds ? fastest : options.back();
}

Plan plan_coding(JobContext& job, const std::shared_ptr<const math::Graph>& graph, Index columns) {
  math::Random random(job.cluster.job.seed);
  Matrix x = math::gaussian(graph->size(), columns, random);
  math::round_to_narrow(x);
  const double by_cg = graph->stored() ? 15 : 40;
  const double rounds = job.cluster.propagation.solver == config::Solver::cg ? by_cg : 1000;

  Plan plan{.assumed_rounds = rounds};
  const Probe uncoded(job, graph, x, config::Scheme::uncoded, 3);
  if (const messages::Encoding& encoding = *uncoded.encoding;
      encoding.holders.front() != config::server_name && !uncoded.timings.empty()) {
    const math::Route route = measure_route(job, encoding.holders);
    const math::RoundModel model(encoding.layout, workload_of(encoding, columns), route, uncoded.timings);
    plan.options = forecasts(model, uncoded, rounds);

    std::vector<double> times;
    for (const math::Timing& timing : uncoded.timings) times.push_back(timing.seconds);
    const Index n = encoding.layout.holders;
    plan.links = {route, times, math::fit_shifted_exponential(times), n,
                  model.fastest_k(std::max<Index>(1, n - (n >= 3)))};
  }
  const Probe local(job, graph, x, config::Scheme::local, 0.2);
  plan.options.push_back(
      {config::Scheme::local, 1, local.typical(), 0, local.setup_seconds + rounds * local.typical()});
  plan.fastest = best_of(plan.options, job.cluster);
  return plan;
}

}  // namespace

void plan_job(JobContext& job) {
  auto ranks = job.stage("ranks", [&] { return measure_ranks(job); });
  const Outcome outcome = build_graph(job);
  job.summary.plan = job.stage("probe", [&] {
    return plan_coding(job, outcome.graph(), std::max<Index>(1, std::ssize(outcome.classes.names)));
  });
  job.summary.plan->ranks = std::move(ranks);
  job.summary.status = Status::planned;
}

}  // namespace labelmesh::pipeline
