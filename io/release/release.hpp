#pragma once

#include <memory>

#include "io/release/profile.hpp"

namespace labelmesh::io {

/// All that a site lets out: its groups' means, sizes and label counts. The code that sends is given this and nothing
/// else, and a release of groups holds no way back to a row. With min_group = 1, each row is a group.
class Release {
 public:
  virtual ~Release() = default;

  /// Its columns. `rows` is the number of groups; with none, it names no column either.
  virtual Survey survey() const = 0;

  /// The means in the agreed columns. The result refers to this object.
  virtual std::unique_ptr<math::Features> features(const Schema& schema) const = 0;

  /// Roughly, how far the subjects spread in each agreed column, which is farther than their means do.
  /// Empty for a release of rows.
  virtual VectorD deviations(const Schema& schema) const = 0;

  Profile profile() const;

  Index groups() const { return labels.site_rows; }

  /// A group stands in `rows` once for each of its labels, and `site_rows` counts the groups.
  SiteLabels labels;
  std::vector<RowId> sizes;             ///< the subjects in each group; empty for a release of rows
  bool of_rows = false;                 ///< min_group = 1
  bool fully_labelled = false;          ///< the site has no row to label
  std::uint64_t fingerprint = 0;        ///< changes when the release does, and only then
  std::uint64_t means_fingerprint = 0;  ///< the same, without the labels
  std::vector<std::string> accepted;    ///< as in its Profile
  bool shows_figures = true;            ///< whether other sites may see its columns' means

 protected:
  /// Sets the site, the keys and the origins, and the figures if they are to be shown.
  virtual void describe_columns(Profile& profile) const = 0;
};

/// What some `means` of the release, in the agreed columns, add to the totals that settle the scaling.
MatrixD scaling_totals(const Release& release, const MatrixView& means, const Schema& schema,
                       const config::Data& options);

}  // namespace labelmesh::io
