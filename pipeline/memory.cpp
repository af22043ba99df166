#include "pipeline/memory.hpp"

#include "io/resource_limits.hpp"
#include "math/planning/rank_curve.hpp"
#include "pipeline/allocation.hpp"

namespace labelmesh::pipeline {
namespace {

/// The clients that may see distances, as holders of an operator.
struct Holders {
  double count = 0;
  double local = 0;  ///< on the server's host
  double k = 1;

  explicit Holders(const config::Cluster& cluster) {
    for (const auto& client : cluster.clients)
      if (cluster.may_compute(client, true) && cluster.coding.scheme != config::Scheme::local) {
        ++count;
        local += client.runs_with_launcher();
      }
    if (count == 0) count = local = 1;
    k = double(Allocation(cluster).needed(Index(count)));
  }

  /// How many times over the server's host holds a dense operator.
  double local_copies() const { return local / k; }
};

/// The server holds T, and the triangles that it came as. Different sites' blocks do not overlap in a share, so an MDS
/// code holds each up to n − k + 1 times. L-BFGS and the products take a score of matrices like V.
double descent_numbers(const config::Cluster& cluster, double in_factor, double in_blocks) {
  const Holders holders(cluster);
  double copies = holders.local_copies();
  if (cluster.coding.scheme == config::Scheme::mds)
    copies *= std::max(1.0, holders.k * (holders.count - holders.k + 1) / holders.count);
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
  // Each site is sent all means with their scores, and those on this host unpack them.
  if (cluster.privacy.min_group > 1 && cluster.privacy.sites_see == config::SitesSee::geometry)
    numbers += 2 * double(size.site_rows.size()) * rows * (rank / 2 + 12);
  if (cluster.graph.kind == config::GraphKind::dense) numbers += rows * rows * Holders(cluster).local_copies();
  if (cluster.completion.method == config::CompletionMethod::descent)
    numbers += descent_numbers(cluster, rows * rank, in_blocks);
  return numbers * sizeof(float);
}

double memory_available() { return io::usable_memory(); }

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

}  // namespace labelmesh::pipeline
