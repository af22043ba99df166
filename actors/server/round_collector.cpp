#include "actors/server/round_collector.hpp"

namespace labelmesh::actors {

RoundCollector::RoundCollector(std::shared_ptr<const messages::Encoding> encoding, std::uint64_t round, const Matrix& x)
    : encoding_(std::move(encoding)),
      round_(round),
      expected_(encoding_->verifier->expect(x)),
      decoding_(encoding_->layout) {}

RoundCollector::Verdict RoundCollector::add(int holder, messages::Product product) {
  if (product.epoch != encoding_->epoch || product.round != round_ || has(holder)) return Verdict::stale;
  if (!encoding_->verifier->accepts(expected_, holder, product.rows)) return Verdict::wrong;
  return decoding_.add(holder, std::move(product.rows)) ? Verdict::decisive : Verdict::counted;
}

}  // namespace labelmesh::actors
