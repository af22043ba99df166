#pragma once

#include "io/distances/distance_files.hpp"
#include "pipeline/site/contributor.hpp"
#include "pipeline/site/row_labeller.hpp"

namespace labelmesh::pipeline {

/// A site's side of a job. Its Contributor has the release and answers the server. Its RowLabeller has the rows, and
/// answers with nothing but rounded totals of its results.
class Site {
 public:
  /// Reads the site's files, makes its release, and checks that its results can be written. Throws an InputError.
  Site(const config::Cluster& cluster, const config::Client& client, io::SiteKey key);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  /// Reads the files that hold only labels again, and keeps all that follows from the rows. If it throws, this object
  /// is of no more use.
  void relabel();

  /// Forgets the last job's scores. The next one has so many sites.
  void begin_job(std::size_t sites);

  const io::SiteRelease& release() const { return made_; }
  std::uint64_t fingerprint() const { return contributor_->fingerprint(); }

  auto answer(const messages::Contribute& request) { return contributor_->answer(request); }
  auto answer(const messages::Conclude& request) { return contributor_->answer(request); }
  auto answer(const messages::MeasureRanks& request) { return contributor_->answer(request); }
  messages::Positions answer(const messages::Locate& request);
  auto answer(const messages::ShareExamples& request) { return contributor_->answer(request); }
  messages::Done answer(const messages::Brief& request);
  messages::Assessment answer(const messages::Assess& request) const;
  messages::Unmasked answer(const messages::Unmask& request) const;
  messages::Delivered answer(const messages::Deliver& request);

  /// Does now what delivery would have to do first, while the server is busy with the graph.
  void work_ahead() noexcept;

 private:
  const config::Cluster& cluster_;
  const config::Client& client_;
  io::SiteKey key_;
  io::SiteKey results_key_;
  std::size_t sites_;
  io::SiteData data_;
  std::unique_ptr<io::SiteDistances> distances_;  ///< if that is what its rows hold
  io::SiteRelease made_;
  std::optional<Contributor> contributor_;
  RowLabeller labeller_;
};

/// For the error that is being handled. One that may quote the site's files goes whole to its own log only.
messages::Failure current_failure();

/// Has `site`, which is null on a worker, answer a request. Errors become a Failure.
messages::Reply run_request(Site* site, const messages::Request& request);

}  // namespace labelmesh::pipeline
