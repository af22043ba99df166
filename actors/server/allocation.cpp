#include "actors/server/allocation.hpp"

#include <bit>

#include "math/coding/code.hpp"
#include "math/parallel.hpp"

namespace labelmesh::actors {

namespace {

/// Each spare adds a copy of a sparse operator to every round, so they grow slowly: 1 up to 15 holders, 2 up to 63.
Index usual_spares(Index holders) { return std::max<Index>(1, (Index(std::bit_width(std::size_t(holders))) - 1) / 2); }

}  // namespace

std::vector<std::string> Allocation::eligible(const std::vector<std::string>& present,
                                              const math::Encodable& source) const {
  std::vector<std::string> names;
  for (const std::string& name : present)
    if (scheme_ != config::Scheme::local && name != config::server_name &&
        cluster_.may_compute(cluster_.client(name), source.reveals_geometry()))
      names.push_back(name);
  if (names.empty() && std::ranges::count(present, config::server_name) > 0) names.emplace_back(config::server_name);
  return names;
}

std::optional<std::string> Allocation::objection(const messages::Encoding& encoding,
                                                 const std::vector<std::string>& eligible) const {
  std::vector<bool> present;
  for (const std::string& holder : encoding.holders) present.push_back(std::ranges::count(eligible, holder) > 0);
  if (!encoding.layout.decodes(present)) return "too few holders are left";
  if (std::ranges::count(present, true) < std::ssize(eligible)) return "a client has joined";
  if (needed(encoding.layout.holders) != encoding.layout.needed) return "k has changed";
  const math::Layout sized = layout(encoding.layout.size, encoding.holders);
  for (int holder = 0; holder < sized.holders; ++holder)
    if (sized.share_rows(holder) != encoding.layout.share_rows(holder)) return "the holders differ in speed";
  return std::nullopt;
}

Index Allocation::needed(Index holders) const {
  if (scheme_ == config::Scheme::uncoded) return holders;
  if (k_ && *k_ <= holders) return *k_;
  if (scheme_ == config::Scheme::replication) return std::max<Index>(1, holders / 2);
  return holders < 3 ? holders : std::max<Index>(1, holders - spares_.value_or(usual_spares(holders)));
}

math::Layout Allocation::layout(Index size, const std::vector<std::string>& holders) const {
  const bool replicated = scheme_ == config::Scheme::replication;
  std::vector<double> speeds;
  speeds.reserve(holders.size());
  for (const std::string& holder : holders)
    speeds.push_back(!replicated && speeds_.contains(holder) ? speeds_.at(holder) : 1);
  return math::make_layout(size, speeds, needed(std::ssize(holders)),
                           replicated ? math::replication_generator : math::mds_generator);
}

void Allocation::learn(const messages::Timings& timings) {
  const messages::Encoding& encoding = *timings.encoding;
  const math::Layout& current = encoding.layout;
  if (current.holders < 2 || timings.replies.empty()) return;
  const math::RoundModel model(current, workload_of(encoding, timings.columns),
                               {.holders_per_core = holders_per_core(cluster_, encoding.holders)}, timings.replies);

  // Products of under a millisecond time the caches, not the hosts.
  if (std::ranges::min(timings.replies, {}, &math::Timing::computing).computing > 1e-3) {
    const std::vector<double> speeds = model.speeds();
    for (int holder = 0; holder < current.holders; ++holder)
      if (speeds[holder] > 0) speeds_[encoding.holders[holder]] = speeds[holder];
  }

  if (scheme_ != config::Scheme::mds || k_ || current.holders < 3 || timings.rounds < 32) return;
  const Index k = model.fastest_k(current.holders - 1);
  const auto round_time = [&](Index needed) {
    return model
        .forecast(math::make_layout(current.size, std::vector<double>(current.holders, 1), needed, math::mds_generator))
        .round_seconds;
  };
  // Encoding anew has its price, so a small gain, or one of mere milliseconds, is left alone.
  if (round_time(k) + 2e-3 < 0.8 * round_time(current.needed)) spares_ = current.holders - k;
}

math::Workload workload_of(const messages::Encoding& encoding, Index columns) {
  math::Workload workload{encoding.source->entries(), columns, 0,
                          encoding.source->reveals_geometry() ? 0.0 : sizeof(math::Entry)};
  for (const math::ShareMaker& share : encoding.shares)
    workload.touched += double(share.touched.size()) / double(encoding.shares.size());
  return workload;
}

double holders_per_core(const config::Cluster& cluster, const std::vector<std::string>& holders) {
  const auto here = std::ranges::count_if(cluster.clients, [&](const config::Client& client) {
    return client.runs_with_launcher() && std::ranges::count(holders, client.name) > 0;
  });
  return double(here) / math::usable_cores();
}

}  // namespace labelmesh::actors
