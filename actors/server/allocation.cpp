#include "actors/server/allocation.hpp"

#include "math/coding/code.hpp"

namespace labelmesh::actors {

std::vector<std::string> Allocation::eligible(const std::vector<std::string>& present, const math::Encodable& source) const {
  std::vector<std::string> names;
  for (const std::string& name : present)
    if (cluster_.coding.scheme != config::Scheme::local && name != config::server_name &&
        cluster_.may_compute(cluster_.client(name), source.reveals_geometry()))
      names.push_back(name);
  if (names.empty() && std::ranges::count(present, config::server_name) > 0) names.emplace_back(config::server_name);
  return names;
}

std::optional<std::string> Allocation::objection(const messages::Encoding& encoding, const std::vector<std::string>& eligible) const {
  std::vector<bool> present;
  for (const std::string& holder : encoding.holders) present.push_back(std::ranges::count(eligible, holder) > 0);
  if (!encoding.layout.decodes(present)) return "too few holders are left";
  if (std::ranges::count(present, true) < std::ssize(eligible)) return "a client has joined";
  if (needed(encoding.layout.holders) != encoding.layout.needed) return "k has changed";
  return std::nullopt;
}

Index Allocation::needed(Index holders) const {
  if (cluster_.coding.scheme == config::Scheme::uncoded) return holders;
  if (k_ && *k_ <= holders) return *k_;
  if (cluster_.coding.scheme == config::Scheme::replication) return std::max<Index>(1, holders / 2);
  return holders < 3 ? holders : holders - std::max<Index>(1, holders / 8);
}

math::Layout Allocation::layout(Index size, const std::vector<std::string>& holders) const {
  const bool replicated = cluster_.coding.scheme == config::Scheme::replication;
  return math::make_layout(size, std::vector<double>(holders.size(), 1), needed(std::ssize(holders)),
                           replicated ? math::replication_generator : math::mds_generator);
}

}  // namespace labelmesh::actors
