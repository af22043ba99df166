#include "actors/job/memory.hpp"

#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "math/planning/rank_curve.hpp"

namespace labelmesh::actors {
namespace {

/// How many times over the clients on the server's host hold the operator.
double local_copies(const config::Cluster& cluster, bool geometry) {
  double holders = 0;
  double local = 0;
  for (const auto& client : cluster.clients)
    if (cluster.may_compute(client, geometry)) {
      ++holders;
      local += client.runs_with_launcher();
    }
  if (cluster.coding.scheme == config::Scheme::local || holders == 0) return 1;
  if (cluster.coding.scheme == config::Scheme::uncoded) return local / holders;
  const double usual = cluster.coding.scheme == config::Scheme::mds ? holders - 1 : std::floor(holders / 2);
  return local / std::max(1.0, cluster.coding.k ? double(*cluster.coding.k) : usual);
}

/// The server holds T, and the triangles that it came as. Different sites' blocks do not overlap in a share, so an MDS
/// code holds each up to n − k + 1 times. L-BFGS and the products take a score of matrices like V.
double descent_numbers(const config::Cluster& cluster, double in_factor, double in_blocks) {
  double copies = local_copies(cluster, true);
  if (cluster.coding.scheme == config::Scheme::mds) {
    const auto holders = double(
        std::ranges::count_if(cluster.clients, [&](const auto& each) { return cluster.may_compute(each, true); }));
    const double k = std::min(
        holders, cluster.coding.k ? double(*cluster.coding.k) : holders - std::max(1.0, std::floor(holders / 8)));
    if (k >= 1) copies *= std::max(1.0, k * (holders - k + 1) / holders);
  }
  const double at_sites = cluster.completion.references.empty() ? 0.5 : 1.5;
  return in_blocks * (1.5 + at_sites + copies) + 24 * in_factor;
}

}  // namespace

double memory_needed(const config::Cluster& cluster, const JobSize& size) {
  double rows = 0;
  double in_blocks = 0;
  for (const double each : size.site_rows) {
    rows += each;
    in_blocks += each * each;
  }
  // Three copies of the coordinates, five of the edges in both directions, and a dozen matrices of scores.
  const auto rank = double(cluster.completion.rank.value_or(math::usual_rank));
  double numbers = rows * (3 * rank + 5 * 3 * double(cluster.graph.neighbours) + 12 * double(size.classes));
  if (cluster.graph.kind == config::GraphKind::dense) numbers += rows * rows * local_copies(cluster, true);
  if (cluster.completion.method == config::CompletionMethod::descent)
    numbers += descent_numbers(cluster, rows * rank, in_blocks);
  return numbers * sizeof(float);
}

double memory_available() {
  double bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE));
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min(bytes, double(limit.rlim_cur));
  std::string group;
  for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, group) && !group.starts_with("0::");) {
  }
  if (double most = 0;
      group.starts_with("0::") && std::ifstream("/sys/fs/cgroup" + group.substr(3) + "/memory.max") >> most)
    bytes = std::min(bytes, most);
  return bytes;
}

void require_memory(const config::Cluster& cluster, const JobSize& size) {
  const double needed = memory_needed(cluster, size);
  if (needed <= memory_available()) return;
  const char* remedy = "lower completion.rank or graph.neighbours, use fewer rows, or run the server on a larger host";
  if (cluster.completion.method == config::CompletionMethod::descent) remedy = R"(set completion.method = "anchors")";
  if (cluster.graph.kind == config::GraphKind::dense)
    remedy = R"(set graph.kind = "knn", or put the workers on other hosts)";
  throw InputError("the job needs about {:.1f} GB of memory on the server's host, which has {:.1f} GB; {}",
                   needed / 1e9, memory_available() / 1e9, remedy);
}

}  // namespace labelmesh::actors
