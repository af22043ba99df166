#include "io/data/limits.hpp"
#include "pipeline/memory.hpp"
#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

namespace {

/// Generously, the bytes of the largest answer that a client can have reason to send.
std::uint64_t largest_answer(const config::Cluster& cluster, const JobSize& size) {
  const auto rank = double(cluster.completion.rank.value_or(math::usual_rank));
  const double of_columns = 8 * io::limits::columns * (rank + 5 * math::usual_rank);
  double largest = 0;
  double all = 0;
  for (const double groups : size.site_rows) {
    largest = std::max(largest, groups);
    all += groups;
  }
  const double distances = cluster.completion.method == config::CompletionMethod::descent
                               ? largest * (2 * largest + 4 * io::limits::columns)
                               : 0;
  return std::uint64_t(128e6 + of_columns + largest * (4 * rank + 256) + distances +
                       all * 16 * double(cluster.graph.neighbours));
}

}  // namespace

std::vector<messages::Contribution> greet_sites(JobContext& job) {
  job.executor.limit_answers(largest_answer(job.cluster, {}));
  auto contributions = job.ask_sites(messages::Contribute{});
  std::vector<std::uint64_t> fingerprints;
  JobSize size;
  for (const auto& contribution : contributions) {
    fingerprints.push_back(contribution.fingerprint);
    size.site_rows.push_back(contribution.groups);
  }
  job.set_fingerprints(std::move(fingerprints));
  require_memory(job.cluster, size);
  job.executor.limit_answers(largest_answer(job.cluster, size));
  return contributions;
}

messages::SealedState conclude(JobContext& job, messages::SealedState state,
                               std::vector<messages::Contribution> contributions, bool for_curve) {
  messages::Conclude request{.state = std::move(state), .for_curve = for_curve};
  for (auto& contribution : contributions) {
    request.sealed.push_back(std::move(contribution.sealed));
    request.total += contribution.sum;
  }
  return std::move(job.ask(std::span(job.sites).first(1), [&](std::size_t) { return std::move(request); }).front());
}

messages::SealedState agree(JobContext& job, std::vector<messages::Contribution> contributions, bool for_curve) {
  messages::SealedState state = conclude(job, {}, std::move(contributions), for_curve);
  while (!state.complete) state = conclude(job, state, job.ask_sites(messages::Contribute{state}), for_curve);
  return state;
}

}  // namespace labelmesh::pipeline
