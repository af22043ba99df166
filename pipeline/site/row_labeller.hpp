#pragma once

#include "io/model/run_model.hpp"
#include "math/decision/row_scores.hpp"
#include "pipeline/site/agreement.hpp"
#include "pipeline/site/cross_validation.hpp"
#include "pipeline/site/review_list.hpp"

namespace labelmesh::pipeline {

/// The last step of a run, at a site: from the scores of groups to the answers for its own rows.
class RowLabeller {
 public:
  /// Refers to the data and the release.
  RowLabeller(const config::Cluster& cluster, std::string site, const io::SiteData& data, const io::SiteRelease& made)
      : cluster_(cluster), site_(std::move(site)), folder_(cluster.job.output / site_), data_(data), made_(made) {}

  /// Takes the frame that the scored means will be in. Throws an InputError if the rows do not fit its columns.
  void expect(Agreement agreement);

  /// For a site that has released its rows, and so has just placed them in that frame.
  void take_points(const Matrix& points);

  /// Places the rows in the frame and finds their neighbours, unless that is done or there is no frame yet.
  void connect_rows();

  /// Carries the graph's scores to the rows, fits the learners, and scores the site's own labels as if each were held
  /// out. `examples` are those of the brief, opened.
  void study(const messages::Brief& brief, std::vector<LabelledMeans> examples);
  bool has_studied() const { return study_.has_value(); }
  void forget_scores() { study_.reset(); }

  math::HeldOutTotals assess(const messages::Assess& request) const;

  /// Writes the rows' results and the model, and counts the results.
  messages::ResultCounts deliver(const messages::Deliver& request);

 private:
  struct Study {
    io::SiteResult groups;
    std::vector<math::NodeLabel> given;  ///< at the rows
    io::RunModel model;
    Matrix votes;  ///< the graph's, for each row
    math::HeldOutRows held_out;
    math::OpenRows open;
  };

  void check(const messages::Brief& brief) const;
  void carry_scores(const messages::ScoredMeans& means, Study& study);
  OwnLabels own_labels(const LabelTargets& targets, const messages::LabelFigures& figures) const;
  Matrix inputs(std::span<const RowId> rows) const;
  math::Blend own_blend(math::Blend blend, const Vector& open_means) const;
  ReviewList review_list() const { return {folder_, data_, features_.get(), cluster_.data}; }

  const config::Cluster& cluster_;
  std::string site_;
  std::filesystem::path folder_;
  const io::SiteData& data_;
  const io::SiteRelease& made_;
  Agreement agreement_;
  math::Frame frame_;
  std::unique_ptr<math::Features> features_;  ///< none if the rows are distances
  Matrix points_;
  std::optional<math::RowGraph> graph_;
  math::RowGraph::NearMeans near_means_;
  std::optional<std::uint64_t> means_places_;  ///< a checksum of those means, which the next job may have too
  std::optional<Study> study_;
};

}  // namespace labelmesh::pipeline
