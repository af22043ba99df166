#include "pipeline/allocation.hpp"

#include <bit>

#include "math/coding/code.hpp"
#include "math/parallel.hpp"

namespace labelmesh::pipeline {

namespace {

/// Each spare adds a copy of a sparse operator to every round, so they grow slowly: 1 up to 15 holders, 2 up to 63.
/// Holders that crowd the server's host do that work at each other's cost, so at most four for each core count.
Index usual_spares(const config::Cluster& cluster, Index holders) {
  const Index local = std::ranges::count_if(cluster.clients, &config::Client::runs_with_launcher);
  const Index crowding = std::max<Index>(0, local - Index{4} * math::usable_cores());
  const auto counted = std::size_t(std::max<Index>(1, holders - crowding));
  return std::max<Index>(1, (Index(std::bit_width(counted)) - 1) / 2);
}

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
  return holders < 3 ? holders : std::max<Index>(1, holders - spares_.value_or(usual_spares(cluster_, holders)));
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

void Allocation::learn_speeds(const std::vector<std::string>& holders, const std::vector<double>& speeds) {
  bool changed = false;
  for (std::size_t holder = 0; holder < holders.size(); ++holder)
    if (speeds[holder] > 0)
      changed |= std::exchange(speeds_.try_emplace(holders[holder], 1).first->second, speeds[holder]) != speeds[holder];
  // A speed between two steps would otherwise have the operator encoded again and again.
  if (changed) rounds_to_judge_ *= 4;
}

void Allocation::learn(const messages::Timings& timings) {
  const messages::Encoding& encoding = *timings.encoding;
  const math::Layout& current = encoding.layout;
  if (current.holders < 2 || timings.replies.empty()) return;
  const math::RoundModel model(current, workload_of(encoding, timings.columns),
                               {.holders_per_core = holders_per_core(cluster_, encoding.holders)}, timings.replies);

  // Products of under a millisecond time the caches, not the hosts.
  if (timings.rounds >= rounds_to_judge_ &&
      std::ranges::min(timings.replies, {}, &math::Timing::computing).computing > 1e-3)
    learn_speeds(encoding.holders, model.speeds());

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

}  // namespace labelmesh::pipeline
