#pragma once

#include "io/release/site_release.hpp"
#include "math/decision/row_scores.hpp"
#include "messages/requests.hpp"
#include "pipeline/site/agreement.hpp"

namespace labelmesh::pipeline {

/// The last step of a run, at a site: from the scores of groups to the labels of its own rows.
class RowLabeller {
 public:
  /// Refers to the data and the release. Results go to `folder`.
  RowLabeller(const config::Cluster& cluster, std::filesystem::path folder, const io::SiteData& data,
              const io::SiteRelease& made)
      : cluster_(cluster), folder_(std::move(folder)), data_(data), made_(made) {}

  /// Takes the frame that the scored means will be in. Throws an InputError if the rows do not fit its columns.
  void expect(Agreement agreement);

  /// Places the rows in that frame and finds their neighbours, unless that is done or there is no frame yet.
  void connect_rows();

  /// `groups` is the server's result for the site's own groups. It is kept for training.
  io::SiteResult label_rows(const io::SiteResult& groups, const messages::ScoredMeans& means);

  /// Writes the rows' results, and counts them: to the nearest five, unless the site has released its rows.
  messages::ResultCounts write(const io::SiteResult& rows) const;

 private:
  /// For each given label, its place among `names`, to which a class that no group has a label of is added.
  std::vector<std::int32_t> own_classes(std::vector<std::string>& names) const;
  std::vector<io::ReviewItem> choose_rows(const std::vector<io::ReviewItem>& groups, const io::SiteResult& rows,
                                          std::span<const std::int32_t> given_classes) const;

  const config::Cluster& cluster_;
  std::filesystem::path folder_;
  const io::SiteData& data_;
  const io::SiteRelease& made_;
  Agreement agreement_;
  std::unique_ptr<math::Features> features_;
  std::optional<math::RowGraph> graph_;
};

}  // namespace labelmesh::pipeline
