#pragma once

#include <map>

#include "io/model/model.hpp"
#include "io/model/propagated.hpp"
#include "math/training/network_cost.hpp"
#include "messages/training.hpp"

namespace labelmesh::actors {

/// What a peer first tells all others.
struct Introduction {
  std::vector<config::Setting> settings;
  std::uint64_t fingerprint = 0;  ///< of its rows and labels
  io::Survey survey;
  io::SiteLabels labels;  ///< how often each class was given, but not to which rows; empty for regression
  messages::TrainingRows rows;
};

/// Sums that add up across sites.
struct TrainingTotals {
  MatrixD columns;
  MatrixD targets;  ///< one row: the weight of each class; for regression, the weighted sums of 1, y and y²
};

/// One site's rows and labels, on their way into the columns, classes and units that all sites agree on.
class Material {
 public:
  /// Reads the site's files, and the labels that a run propagated if training is to use them.
  Material(const config::Cluster& cluster, const std::string& name);

  Introduction introduction() const;

  /// Agrees on columns and classes. Throws an InputError if the sites do not fit together.
  void meet(std::vector<Introduction> sites, int self);
  TrainingTotals own_totals() const;

  /// Agrees on the scaling, from the totals of all sites.
  void settle(const TrainingTotals& totals);

  /// Scaled rows, times `gain`, with targets. Regression targets are standardised. Rows without a label are left
  /// out, or have the target -1 and the weight 0.
  math::Examples examples(bool with_unlabelled, float gain) const;

  /// The first site scores predictors on train.test.
  bool has_test() const { return !test_targets_.empty(); }
  double test_error(const math::Predictor& predictor) const;

  const std::vector<Introduction>& sites() const { return sites_; }
  const MatrixD& target_totals() const { return target_totals_; }

  /// Everything but the trained machine.
  const io::Model& blank_model() const { return model_; }

 private:
  void find_propagated();
  void assign_targets();
  /// NaN if it is no number, or no class that a site was given.
  double target_of(const std::string& label) const;
  std::vector<double> targets_of(const io::SiteLabels& labels) const;
  void read_test();

  const config::Cluster& cluster_;
  std::string name_;
  std::unique_ptr<io::SiteData> data_;
  std::unique_ptr<math::Features> features_;
  io::Propagated propagated_;
  std::vector<Introduction> sites_;
  io::Model model_;
  std::map<std::string, int> class_of_key_;
  std::vector<double> targets_;  ///< of each row
  std::vector<float> weights_;   ///< of each row; 0 without a label
  MatrixD target_totals_;
  Matrix test_rows_;
  std::vector<double> test_targets_;
};

}  // namespace labelmesh::actors
