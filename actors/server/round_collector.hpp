#pragma once

#include "math/coding/decoding.hpp"
#include "messages/local.hpp"
#include "messages/rounds.hpp"

namespace labelmesh::actors {

/// The decoder's rule for one round: which replies count, and when it ends.
class RoundCollector {
 public:
  enum class Verdict {
    stale,  ///< of another round or encoding, or a second one from its holder
    wrong,  ///< not the product of its holder's share
    counted,
    decisive,  ///< counted, and the round can end
  };

  RoundCollector(std::shared_ptr<const messages::Encoding> encoding, std::uint64_t round, const Matrix& x);

  Verdict add(int holder, messages::Product product);
  bool has(int holder) const { return decoding_.has(holder); }
  Matrix decode() const { return decoding_.decode(); }

 private:
  std::shared_ptr<const messages::Encoding> encoding_;
  std::uint64_t round_;
  math::Verifier::Expectation expected_;
  math::Decoding decoding_;
};

}  // namespace labelmesh::actors
