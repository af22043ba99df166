#include "pipeline/job.hpp"

#include <numeric>

#include "pipeline/given_labels.hpp"
#include "pipeline/memory.hpp"

namespace labelmesh::pipeline {
namespace {

/// Bad labels, or too many classes for the memory, should end the job before the graph is built.
void settle_classes(JobContext& job, Outcome& outcome) {
  const Completion& completion = *outcome.completion;
  outcome.classes = check_labels(job.cluster, outcome);
  outcome.class_shares = class_shares(job.cluster, outcome.classes);
  outcome.coarse = find_coarse_sites(outcome);
  for (std::size_t site = 0; site < job.sites.size(); ++site)
    if (outcome.coarse[site])
      job.summary.notes.push_back(fmt::format(
          "{} has too few targets to release them closely enough, so they serve only its own rows", job.sites[site]));
  JobSize size{.classes = std::max<Index>(1, std::ssize(outcome.classes.names))};
  for (const auto& site : completion.labels) size.site_rows.push_back(site.site_rows);
  require_memory(job.cluster, size);
  for (const std::string& note : outcome.classes.notes) job.summary.notes.push_back(note);
  job.summary.job = {completion.points.rows(), completion.points.cols(), outcome.classes.names};
  for (const SiteGroups& site : outcome.sites)
    job.summary.job->rows += std::reduce(site.sizes.begin(), site.sizes.end(), Index{0}) - std::ssize(site.sizes);
  for (std::size_t site = 0; site < job.sites.size(); ++site)
    if (completion.labels[site].site_rows == 0)
      job.summary.notes.push_back(
          fmt::format("{} is too small for a group, so it has released no mean and no label", job.sites[site]));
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
    for (auto& each : contributions)
      outcome.sites.push_back({std::move(each.sizes), each.of_rows, each.fully_labelled, each.means_fingerprint});
    job.summary.reused = job.earlier && reuse_graph(job, *job.earlier, contributions, outcome);
    if (job.summary.reused) return outcome.completion;
    if (job.earlier) *job.earlier = {};
    outcome.agreement =
        job.checkpointed<messages::SealedState>("agreement", [&] { return agree(job, std::move(contributions)); });
    return job.checkpointed<Completion>("completion", [&] { return complete(job, *outcome.agreement); });
  });
  describe(job, *outcome.completion);
  settle_classes(job, outcome);
  outcome.neighbourhood = job.stage("graph", [&] {
    if (job.summary.reused) return outcome.neighbourhood;
    outcome.labels_of_graph = count_labels(*outcome.completion);
    return job.checkpointed<Neighbourhood>("graph", [&] {
      const auto index = std::make_shared<math::PointIndex>(outcome.completion->points, job.cluster.job.seed);
      if (outcome.is_grouped()) outcome.index = index;
      return connect(job, *outcome.completion, *index, outcome.is_grouped());
    });
  });
  const Neighbourhood& graph = *outcome.neighbourhood;
  job.summary.graph = {graph.weights.rows(), std::ssize(graph.weights.entries) / 2, graph.sigma};
  // Equal rows are one node, but groups are counted as they were released.
  if (outcome.is_grouped()) job.summary.graph->nodes = outcome.completion->points.rows();
  return outcome;
}

Outcome run_job(JobContext& job) {
  Outcome outcome = build_graph(job);
  outcome.labelling = job.stage("propagation", [&] { return propagate(job, outcome); });
  job.summary.sites = job.stage("delivery", [&] { return deliver(job, outcome); });
  job.summary.job->rows = 0;
  for (const SiteFigures& site : job.summary.sites) job.summary.job->rows += site.counts.rows;
  job.summary.counts_rounded = outcome.is_grouped();
  if (job.earlier) *job.earlier = outcome;
  return outcome;
}

void attempt(JobContext& job, const std::function<void(JobContext&)>& work) {
  const auto fail = [&](Status status, const char* reason) {
    job.summary.status = status;
    job.summary.error = reason;
  };
  try {
    work(job);
  } catch (const InputError& error) {
    fail(Status::bad_input, error.what());
  } catch (const Unconverged& error) {
    fail(error.status, error.what());
  } catch (const std::bad_alloc&) {
    fail(Status::failed, "the server has run out of memory; give its host more");
  } catch (const std::exception& error) {
    fail(Status::failed, error.what());
  }
}

}  // namespace labelmesh::pipeline
