#pragma once

#include <set>

#include "io/data/label_file.hpp"
#include "io/release/site_release.hpp"
#include "math/decision/blend.hpp"
#include "math/given.hpp"

namespace labelmesh::pipeline {

/// Chooses the rows of review.csv, and remembers which of them it has asked a label for. Those are harder than most, so
/// once they have one they must not count in the estimate.
class ReviewList {
 public:
  /// Refers to its arguments. `features` is null for a site that has only distances.
  ReviewList(std::filesystem::path folder, const io::SiteData& data, const math::Features* features,
             const config::Data& options);

  /// For each of the rows, whether an earlier run listed it as worth a label.
  std::vector<std::uint8_t> were_listed(std::span<const RowId> rows) const;

  /// From the server's list of `groups`, with some rows at random among them. `given` are the site's labels.
  std::vector<io::ReviewItem> choose(const std::vector<io::ReviewItem>& groups, const io::SiteRelease& made,
                                     const io::SiteResult& rows, std::span<const math::NodeLabel> given,
                                     const math::Blend& blend);

 private:
  std::vector<RowId> open_rows() const;
  std::vector<std::uint64_t> keys(std::span<const RowId> rows) const;
  std::vector<io::ReviewItem> with_spot_checks(const std::vector<io::ReviewItem>& items, const io::SiteResult& rows,
                                               std::uint64_t seed) const;
  void remember(const std::vector<io::ReviewItem>& items);

  std::filesystem::path folder_;
  const io::SiteData& data_;
  const math::Features* features_;
  const config::Data& options_;
  std::set<std::uint64_t> listed_;
};

}  // namespace labelmesh::pipeline
