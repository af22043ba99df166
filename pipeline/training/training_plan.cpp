#include "pipeline/training/training_plan.hpp"

#include "pipeline/memory.hpp"

namespace labelmesh::pipeline {

math::PeerOptions link_options(const config::Cluster& cluster, double work) {
  // A site with many rows is not late for being busy, even on a slow or shared processor.
  constexpr double least_speed = 5e9;
  // Nor is one of very many, which may have to take turns on few cores.
  const double turns = 0.01 * double(std::max<Index>(0, std::ssize(cluster.site_names()) - 10));
  return {.link_loss = cluster.train.link_loss,
          .seed = static_cast<std::uint64_t>(cluster.job.seed),
          .wait = cluster.train.wait.count() + work / least_speed + turns,
          .grace = 2 * cluster.supervision.heartbeat_timeout.count()};
}

void require_training_memory(const config::Cluster& cluster, int self, double bytes, std::string_view remedy) {
  const config::Client& own = cluster.client(cluster.site_names()[self]);
  const auto sites = std::ranges::count_if(cluster.clients, [&](const config::Client& other) {
    return &other == &own || (other.is_site() && other.host == own.host && other.start == config::Start::automatic);
  });
  if (bytes * double(sites) > memory_available())
    throw InputError("training needs about {:.1f} GB on the host of {}, which has {:.1f} GB; {}",
                     bytes * double(sites) / 1e9, own.name, memory_available() / 1e9, remedy);
}

}  // namespace labelmesh::pipeline
