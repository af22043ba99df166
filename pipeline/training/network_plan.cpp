#include "math/training/stacked_cost.hpp"
#include "math/training/stand_ins.hpp"
#include "pipeline/training/setup.hpp"
#include "pipeline/training/training_plan.hpp"

namespace labelmesh::pipeline {
namespace {

/// Takes the S3VM's margins to scores for a softmax: a row on the margin has a confidence of 95%.
constexpr float margin_to_score = 1.5F;

class NetworkPlan final : public TrainingPlan {
 public:
  NetworkPlan(const config::Cluster& cluster, const TrainingSet& training_set, int self)
      : cluster_(cluster),
        training_set_(training_set),
        self_(self),
        is_s3vm_(cluster.train.model == config::ModelKind::s3vm) {
    const Index features = training_set.blank_model().schema.features;
    const auto classes = std::ssize(training_set.blank_model().classes);
    // Inputs have about unit variance. Wide rows repeat themselves, so their length is capped.
    gain_ = std::sqrt(float(std::min<Index>(features, 64)));
    network_.widths = {features};
    const Index usual_width = std::clamp<Index>(std::max(std::min<Index>(features, 64), 2 * classes), 12, 256);
    if (!is_s3vm_)
      for (const auto width : cluster.train.hidden.value_or(std::vector{usual_width})) network_.widths.push_back(width);
    network_.widths.push_back(classes == 0 || (is_s3vm_ && classes == 2) ? 1 : classes);

    loss_.kind = is_s3vm_       ? math::Loss::Kind::margin
                 : classes == 0 ? math::Loss::Kind::squared
                                : math::Loss::Kind::cross_entropy;
    // The rows are centred, so the mean output is the bias. It is fixed at the labels' mean, for the same balance.
    const MatrixD& totals = training_set.target_totals();
    if (is_s3vm_) loss_.offsets = (2 * totals.row(0).tail(network_.outputs()).array() / totals.sum() - 1).cast<float>();

    require_memory_for(1, false);
  }

  Phase prepare(int, const std::vector<io::Bytes>&, const Vector&) override {
    return {cost({}), options(1, false), network_.start(cluster_.job.seed)};
  }

  bool has_folds() const override { return true; }

  Phase prepare_folds(int count) const override {
    require_memory_for(count, true);
    std::vector<std::unique_ptr<math::Cost>> costs(count);
    for (int fold = 0; fold < count; ++fold) costs[fold] = cost(fold);
    return {std::make_unique<math::StackedCost>(std::move(costs), network_.size()), options(count, true),
            network_.start(cluster_.job.seed).replicate(count, 1)};
  }

  std::vector<math::Predictor> fold_predictors(const Vector& weights) const override {
    std::vector<math::Predictor> predictors;
    for (Index first = 0; first < weights.size(); first += network_.size())
      predictors.push_back(predictor(weights.segment(first, network_.size()), 0));
    return predictors;
  }

  math::Predictor predictor(const Vector& weights, double objective) const override {
    math::NetworkMachine machine{network_, weights};
    // The proximal step sets a weight to zero, and averaging only takes it ever nearer.
    if (cluster_.train.regulariser == config::Regulariser::l1)
      machine.weights = (weights.array().abs() < 1e-4F * weights.cwiseAbs().maxCoeff()).select(0, weights);
    network_.layer(machine.weights, 0).topRows(network_.widths.front()) *= gain_;
    auto target = training_set_.blank_model().predictor.target;
    if (target) {
      const double squared_error = 2 * (objective - step_options().regulariser(weights));
      target->explained = std::clamp(1 - squared_error / training_set_.target_totals()(0, 0), 0.0, 1.0);
    }
    return {is_s3vm_ ? with_scores(machine) : machine, target};
  }

 private:
  /// Null if holding the fold out leaves the site no example.
  std::unique_ptr<math::Cost> cost(std::optional<int> held_out) const {
    math::Examples examples = training_set_.examples(is_s3vm_, gain_, held_out);
    if (held_out && examples.targets.empty()) return nullptr;
    if (is_s3vm_) weigh_unlabelled(examples);
    if (!is_s3vm_ && training_set_.needs_stand_ins()) examples = math::scatter_about_means(examples, cluster_.job.seed);
    return std::make_unique<math::NetworkCost>(network_, loss_, std::move(examples));
  }

  void require_memory_for(int models, bool given_only) const {
    const auto copies = 60 + 8 * std::ssize(training_topology(cluster_).neighbours(self_));
    const double numbers =
        double(rows_of(self_, given_only)) * double(network_.widths.front()) + double(copies) * double(network_.size());
    require_training_memory(cluster_, self_, 4 * models * numbers,
                            "choose smaller train.hidden, or spread the sites over more hosts");
  }

  std::int64_t rows_of(int peer, bool given_only) const {
    const auto& rows = training_set_.sites()[peer].rows;
    const bool scattered = cluster_.privacy.min_group > 1 && cluster_.privacy.gradients == config::Gradients::groups &&
                           loss_.kind == math::Loss::Kind::cross_entropy;
    return is_s3vm_ ? rows.all
                    : (rows.given + (given_only ? 0 : rows.propagated)) * (scattered ? math::stand_ins_per_mean : 1);
  }

  /// All rows without a label together weigh as much as those with one, times train.unlabelled_weight.
  void weigh_unlabelled(math::Examples& examples) const {
    double unlabelled = 0;
    for (const auto& site : training_set_.sites())
      unlabelled += double(site.rows.all - site.rows.given - site.rows.propagated);
    const double share = std::min(1.0, training_set_.target_totals().sum() / std::max(unlabelled, 1.0));
    std::ranges::replace(examples.weights, 0.0F, static_cast<float>(cluster_.train.unlabelled_weight * share));
    examples.inputs.rightCols(1).setZero();
  }

  math::NetworkMachine with_scores(const math::NetworkMachine& machine) const {
    Matrix layer = network_.layer(machine.weights, 0);
    layer.bottomRows(1) = loss_.offsets.transpose();
    if (layer.cols() == 1) layer = layer * Eigen::RowVector2f(-1, 1);
    return {{{layer.rows() - 1, layer.cols()}}, margin_to_score * layer.reshaped<Eigen::RowMajor>()};
  }

  math::StepOptions step_options() const {
    using Step = math::StepOptions;
    const config::Train& train = cluster_.train;
    const bool dgd = train.algorithm == config::Algorithm::dgd;
    // Only a falling step takes DGD all the way to the optimum.
    return {dgd                       ? Step::Rule::dgd
            : train.is_second_order() ? Step::Rule::next_partial
                                      : Step::Rule::next_full,
            train.regulariser == config::Regulariser::l1 ? Step::Penalty::l1 : Step::Penalty::l2,
            train.lambda.value_or(is_s3vm_ ? 10 : 2),
            train.step,
            train.damping,
            train.decay.value_or(dgd && !train.step ? (is_linear() ? 1e-2 : 1e-3) : 0)};
  }

  bool is_linear() const { return network_.layers() == 1; }

  math::PeerOptions options(int models, bool given_only) const {
    const config::Train& train = cluster_.train;
    std::vector<double> rows(training_set_.sites().size());
    for (int peer = 0; peer < std::ssize(rows); ++peer) rows[peer] = double(rows_of(peer, given_only));
    math::PeerOptions options = link_options(cluster_, 6 * models * std::ranges::max(rows) * double(network_.size()));
    options.step = step_options();
    options.most_steps = train.rounds.value_or(train.is_second_order() ? 2000 : 10'000);
    // A network goes on fitting noise long after it has learnt what there is; a linear model has one optimum to find.
    options.tolerance = train.tolerance.value_or(is_s3vm_                  ? 3e-4
                                                 : is_linear()             ? 1e-5
                                                 : train.is_second_order() ? 1e-2
                                                                           : 2e-3);
    options.rows = std::move(rows);
    return options;
  }

  const config::Cluster& cluster_;
  const TrainingSet& training_set_;
  int self_;
  bool is_s3vm_;
  float gain_;
  math::Network network_;
  math::Loss loss_;
};

}  // namespace

std::unique_ptr<TrainingPlan> network_plan(const config::Cluster& cluster, const TrainingSet& training_set, int self) {
  return std::make_unique<NetworkPlan>(cluster, training_set, self);
}

}  // namespace labelmesh::pipeline
