#include "pipeline/memory.hpp"
#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

std::vector<messages::Contribution> greet_sites(JobContext& job) {
  auto contributions = job.ask_sites(messages::Contribute{});
  std::vector<std::uint64_t> fingerprints;
  JobSize size;
  for (const auto& contribution : contributions) {
    fingerprints.push_back(contribution.fingerprint);
    size.site_rows.push_back(contribution.groups);
  }
  job.set_fingerprints(std::move(fingerprints));
  require_memory(job.cluster, size);
  return contributions;
}

messages::SealedState agree(JobContext& job, std::vector<messages::Contribution> contributions, bool for_curve) {
  for (messages::SealedState state;; contributions = job.ask_sites(messages::Contribute{state})) {
    messages::Conclude conclude{.state = std::move(state), .for_curve = for_curve};
    for (auto& contribution : contributions) {
      conclude.sealed.push_back(std::move(contribution.sealed));
      conclude.total += contribution.sum;
    }
    state = std::move(job.ask(std::span(job.sites).first(1), [&](std::size_t) { return std::move(conclude); }).front());
    if (state.complete) return state;
  }
}

}  // namespace labelmesh::pipeline
