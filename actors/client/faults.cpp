#include "actors/client/faults.hpp"

#include "io/bytes.hpp"

namespace labelmesh::actors {

InjectedFaults::InjectedFaults(const config::Cluster& cluster, const config::Client& client)
    : faults_(client.name == config::server_name ? config::Faults() : cluster.faults),
      delay_(client.delay),
      random_(io::checksum(io::as_bytes(client.name), cluster.job.seed)) {}

Seconds InjectedFaults::next_delay(double fraction) {
  const bool straggles = std::bernoulli_distribution(faults_.straggler_probability)(random_);
  const Seconds whole = faults_.delay_shift + faults_.delay_mean * std::exponential_distribution()(random_);
  return delay_ + fraction * whole + (straggles ? faults_.straggler_delay : Seconds(0));
}

void corrupt(Matrix& product, config::Corruption how) {
  if (how == config::Corruption::nan) product(product.rows() / 2, 0) = NAN;
  if (how == config::Corruption::infinity) product(product.rows() / 2, 0) = INFINITY;
  if (how == config::Corruption::plausible) product.topRows(product.rows() / 2 + 1) *= 0.9F;
}

}  // namespace labelmesh::actors
