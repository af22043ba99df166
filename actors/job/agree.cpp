#include "actors/job/memory.hpp"
#include "actors/job/stages.hpp"

namespace labelmesh::actors {
namespace {

std::vector<messages::Contribution> gather_contributions(JobContext& job, const messages::Pact& pact) {
  return job.ask_sites<messages::Contribution>(job.sites.size(),
                                               [&](std::size_t) { return messages::Contribute{pact}; });
}

}  // namespace

std::vector<messages::Contribution> greet_sites(JobContext& job) {
  auto contributions = gather_contributions(job, {});
  std::vector<std::uint64_t> fingerprints;
  JobSize size;
  for (const auto& contribution : contributions) {
    fingerprints.push_back(contribution.fingerprint);
    size.site_rows.push_back(contribution.rows);
  }
  job.set_fingerprints(std::move(fingerprints));
  require_memory(job.cluster, size);
  return contributions;
}

messages::Pact agree(JobContext& job, std::vector<messages::Contribution> contributions, bool for_curve) {
  for (messages::Pact pact;; contributions = gather_contributions(job, pact)) {
    messages::Conclude conclude{.pact = std::move(pact), .for_curve = for_curve};
    for (auto& contribution : contributions) {
      conclude.sealed.push_back(std::move(contribution.sealed));
      conclude.total += contribution.sum;
    }
    pact = std::move(job.ask_sites<messages::Pact>(1, [&](std::size_t) { return std::move(conclude); }).front());
    if (pact.complete) return pact;
  }
}

}  // namespace labelmesh::actors
