#pragma once

#include "actors/client/agreement.hpp"
#include "io/distances/distance_files.hpp"
#include "messages/errands.hpp"

namespace labelmesh::actors {

/// A site's side of a job. It holds the rows and the site key, and answers what the server asks.
class Site {
 public:
  /// Reads the site's files and checks that its results can be written. Throws an InputError.
  Site(const config::Cluster& cluster, const config::Client& client, io::SiteKey key);

  /// Of the site's files, under the site key.
  std::uint64_t fingerprint() const { return fingerprint_; }

  messages::Contribution answer(const messages::Contribute& request);
  messages::Pact answer(const messages::Conclude& request) const;
  messages::Positions answer(const messages::Locate& request);
  messages::RankCurve answer(const messages::MeasureRanks& request);
  messages::Done answer(const messages::Deliver& request) const;

 private:
  Agreement open(const messages::Pact& pact) const;
  const math::Features& features(const Agreement& agreement);
  Matrix draw_sample(const Agreement& agreement);
  std::uint64_t references_mark() const;

  const config::Cluster& cluster_;
  const config::Client& client_;
  io::SiteKey key_;
  io::SiteData data_;
  std::optional<io::SiteDistances> distances_;  ///< if that is what its rows hold
  std::uint64_t fingerprint_;

  // Kept between requests, as long as the agreement that they were made for holds.
  std::unique_ptr<math::Features> features_;
  io::Bytes features_for_;
  Matrix sample_;
  io::Bytes sample_for_;
};

/// Has `site`, which is null on a worker, answer an errand. Errors become a Failure.
messages::Reply run_errand(Site* site, const messages::Errand& errand);

}  // namespace labelmesh::actors
