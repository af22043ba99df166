#include "actors/job/job.hpp"

#include "actors/job/given_labels.hpp"
#include "actors/job/memory.hpp"

namespace labelmesh::actors {
namespace {

/// Bad labels, or too many classes for the memory, should end the job before the graph is built.
void settle_classes(JobContext& job, Outcome& outcome) {
  const Completion& completion = *outcome.completion;
  outcome.classes = check_labels(job.cluster, completion);
  outcome.class_shares = class_shares(job.cluster, outcome.classes);
  JobSize size{.classes = std::max<Index>(1, std::ssize(outcome.classes.names))};
  for (const auto& site : completion.labels) size.site_rows.push_back(site.site_rows);
  require_memory(job.cluster, size);
  for (const std::string& note : outcome.classes.notes) job.summary["notes"].push_back(note);
  job.summary.update(
      {{"rows", completion.points.rows()}, {"rank", completion.points.cols()}, {"classes", outcome.classes.names}});
}

}  // namespace

void check_job(const config::Cluster& cluster) {
  if (cluster.site_names().empty())
    throw InputError("{} has no site; give at least one [[client]] a data file", cluster.file.string());
  const bool dense = cluster.graph.kind == config::GraphKind::dense;
  if ((dense || cluster.completion.method == config::CompletionMethod::descent) &&
      cluster.coding.scheme != config::Scheme::local &&
      std::ranges::none_of(cluster.clients, [&](const auto& client) { return cluster.may_compute(client, true); }))
    throw InputError(
        R"({}: {} shows its holders the distances between all sites' rows, and sites could rebuild each other's )"
        R"(rows from them. Add workers ([[client]] tables without data), set coding.scheme = "local", or )"
        R"(allow it with privacy.sites_see = "geometry")",
        cluster.file.string(), dense ? "a share of the dense graph" : "a share of descent completion");
}

Outcome build_graph(JobContext& job) {
  Outcome outcome;
  outcome.completion = job.stage("completion", [&] {
    auto contributions = greet_sites(job);
    return job.checkpointed<Completion>("completion",
                                        [&] { return complete(job, agree(job, std::move(contributions))); });
  });
  describe(job, *outcome.completion);
  settle_classes(job, outcome);
  outcome.neighbourhood = job.stage("graph", [&] {
    return job.checkpointed<Neighbourhood>("graph", [&] { return connect(job, outcome.completion->points); });
  });
  const Neighbourhood& graph = *outcome.neighbourhood;
  job.summary["graph"].update({{"nodes", graph.weights.rows()}, {"edges", graph.weights.entries.size() / 2}});
  if (graph.sigma > 0) job.summary["graph"]["sigma"] = graph.sigma;
  return outcome;
}

Outcome run_job(JobContext& job) {
  Outcome outcome = build_graph(job);
  outcome.labelling = job.stage("propagation", [&] { return propagate(job, outcome); });
  job.summary["sites"] = job.stage("delivery", [&] { return deliver(job, outcome); });
  return outcome;
}

}  // namespace labelmesh::actors
