#pragma once

#include "io/release/release.hpp"
#include "messages/requests.hpp"
#include "pipeline/site/agreement.hpp"

namespace labelmesh::io {
struct SiteDistances;
}

namespace labelmesh::pipeline {

/// The part of a site that speaks in the agreement and the completion. It is given the release and not the rows, so
/// all that it sends follows from the release and from what it was sent.
class Contributor {
 public:
  /// `distances` are for a site whose data are distances, which only min_group = 1 allows.
  Contributor(const config::Cluster& cluster, std::string name, io::SiteKey key,
              std::shared_ptr<const io::Release> release, const io::SiteDistances* distances = nullptr);

  /// Of the release, under the site key.
  std::uint64_t fingerprint() const { return fingerprint_; }

  messages::Contribution answer(const messages::Contribute& request);
  messages::SealedState answer(const messages::Conclude& request) const;
  messages::Positions answer(const messages::Locate& request);
  messages::SealedExamples answer(const messages::ShareExamples& request);
  messages::RankCurve answer(const messages::MeasureRanks& request);

  Agreement open(const messages::SealedState& state) const;
  LabelledMeans open(const messages::SealedExamples& examples) const;

 private:
  const math::Features& features(const Agreement& agreement);
  Matrix draw_sample(const Agreement& agreement);
  std::uint64_t means_fingerprint() const;
  std::uint64_t references_mark() const;

  const config::Cluster& cluster_;
  std::string name_;
  io::SiteKey key_;
  std::shared_ptr<const io::Release> release_;
  const io::SiteDistances* distances_;
  std::uint64_t fingerprint_;

  // Kept between requests, as long as the agreement that they were made for holds.
  std::unique_ptr<math::Features> features_;
  io::Bytes features_for_;
  Matrix sample_;
  io::Bytes sample_for_;
};

}  // namespace labelmesh::pipeline
