#pragma once

#include <map>

#include "io/model/model.hpp"
#include "math/training/network_cost.hpp"
#include "messages/training.hpp"
#include "pipeline/training/training_source.hpp"

namespace labelmesh::pipeline {

/// What a peer first tells all others.
struct Introduction {
  std::vector<config::Setting> settings;
  std::uint64_t fingerprint = 0;  ///< of its release and the scores of its groups
  io::Survey survey;
  io::SiteLabels labels;        ///< how often each class was given, but not to which rows; empty for regression
  messages::TrainingRows rows;  ///< counted as examples
};

/// Only the introduction is part of what identifies a training and its checkpoints.
struct Greeting {
  Introduction introduction;
  io::Profile profile;
  std::uint64_t reading = 0;  ///< a checksum of the settings by which the site turns its files into numbers
};

/// Sums that add up across sites.
struct TrainingTotals {
  MatrixD columns;
  MatrixD targets;  ///< one row: the weight of each class; for regression, the weighted sums of 1, y and y²
};

/// One site's release, on its way into the columns, classes and units that all sites agree on. It is given no rows but
/// those of the release, so totals and gradients follow from that alone.
class TrainingSet {
 public:
  TrainingSet(const config::Cluster& cluster, const std::string& name, const SourceLoader& load = nullptr);

  Introduction introduction() const;

  /// The subjects behind its examples.
  messages::TrainingRows subjects() const;

  /// Agrees on columns and classes. Throws an InputError if the sites do not fit together.
  io::Profile profile() const { return source_.release->profile(); }
  void meet(std::vector<Introduction> sites, std::span<const io::Profile> profiles, int self);
  TrainingTotals own_totals() const;

  /// Agrees on the scaling, from the totals of all sites.
  void settle(const TrainingTotals& totals);

  /// Scaled rows, times `gain`, with targets. Regression targets are standardised. Rows without a label are left
  /// out, or have the target -1 and the weight 0.
  /// For cross-validation, the groups of the fold `held_out` are left out, and so are all propagated labels.
  math::Examples examples(bool with_unlabelled, float gain, std::optional<int> held_out = {}) const;

  /// Totals of results on the site's rows, as its Validator gives them. They may leave it only under masks.
  MatrixD score_held_out(std::span<const io::Model> models, const io::Model& whole, double fraction) const;
  MatrixD score_on_propagated(const io::Model& model, double fraction) const;

  /// Whether a network should learn from stand-ins for the site's rows, as its examples are the means of classes.
  bool needs_stand_ins() const { return !source_.release->of_rows && !model_.classes.empty(); }

  /// The first site scores predictors on train.test.
  bool has_test() const { return !test_targets_.empty(); }
  double test_error(const math::Predictor& predictor) const;

  const std::vector<Introduction>& sites() const { return sites_; }
  const MatrixD& target_totals() const { return target_totals_; }

  /// Of all sites' labels: 1 for each given one, and its confidence for each propagated one.
  double label_weight() const { return model_.classes.empty() ? target_totals_(0, 0) : target_totals_.sum(); }

  /// Everything but the trained machine.
  const io::Model& blank_model() const { return model_; }

 private:
  /// What a group is to teach. A group has one for each of its labels, and one for the score of its other members.
  struct Target {
    RowId group;
    double value;
    float weight;
    bool given = false;
  };

  /// Its labels, unless they are targets in bins that may be far too wide.
  const io::SiteLabels& given_labels() const;

  /// For each group, its members that have no label.
  std::vector<RowId> open_members() const;
  void assign_targets();
  /// NaN if it is no number, or no class that a site was given.
  double target_of(const std::string& label) const;
  std::vector<double> targets_of(const io::SiteLabels& labels) const;
  void read_test();

  const config::Cluster& cluster_;
  std::string name_;
  TrainingSource source_;
  std::unique_ptr<math::Features> features_;
  std::vector<Introduction> sites_;
  io::Model model_;
  std::map<std::string, int> class_of_key_;
  std::vector<Target> targets_;  ///< in the order of the groups
  MatrixD target_totals_;
  Matrix test_rows_;
  std::vector<double> test_targets_;
};

}  // namespace labelmesh::pipeline
