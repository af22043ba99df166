#include "pipeline/training/training_plan.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr Index most_laprls_rows = 40'000;

/// A site's rows after the random projection, where the completion starts, and the weight of each one's label.
struct Placement {
  Matrix points;
  Vector labelled;
};

class LapRlsPlan final : public TrainingPlan {
 public:
  LapRlsPlan(const config::Cluster& cluster, const TrainingSet& training_set, int self)
      : cluster_(cluster), training_set_(training_set) {
    for (int peer = 0; peer < std::ssize(training_set.sites()); ++peer) {
      if (peer == self) first_ = rows_;
      rows_ += training_set.sites()[peer].rows.all;
      most_rows_ = std::max(most_rows_, training_set.sites()[peer].rows.all);
    }
    const auto* const remedy = R"(use model = "mlp" after labelmesh run)";
    if (rows_ > most_laprls_rows)
      throw InputError("D-LapRLS holds a kernel of all {} rows at each site, and the limit is {} rows; {}", rows_,
                       most_laprls_rows, remedy);
    require_training_memory(cluster, self, 4 * double(rows_) * double(std::max(rows_, 3 * most_rows_)), remedy);
    const Index features = training_set.blank_model().schema.features;
    // A higher rank keeps distances better, and few rows can afford it.
    const Index usual_rank = std::clamp<Index>(2'000'000 / rows_, 200, 400);
    const Index rank = std::min(features, cluster.completion.rank.value_or(usual_rank));
    machine_.projection = math::random_projection(features, rank, cluster.job.seed);
    own_ = training_set.examples(true, 1);
  }

  int phases() const override { return 2; }

  io::Bytes announcement() const override {
    return io::pack(Placement{math::product(own_rows(), math::Packed::of(machine_.projection)),
                              Eigen::Map<const Vector>(own_.weights.data(), std::ssize(own_.weights))});
  }

  Phase prepare(int phase, const std::vector<io::Bytes>& announcements, const Vector& result) override {
    return phase == 0 ? completion(announcements) : summation(result);
  }

  math::Predictor predictor(const Vector& weights, double) const override {
    math::KernelMachine machine = machine_;
    machine.coefficients = weights.reshaped<Eigen::RowMajor>(rows_, outputs());
    auto target = training_set_.blank_model().predictor.target;
    // A sample of the centres stands for all rows.
    math::KernelMachine on_centres = machine;
    on_centres.projection.setIdentity(machine.centres.cols(), machine.centres.cols());
    const Matrix scores =
        on_centres.outputs(Matrix(machine.centres(Eigen::seq(0, rows_ - 1, rows_ / 256 + 1), Eigen::all)));
    if (target) {
      target->explained = std::min(1.0F, scores.array().square().mean());
    } else {
      // With few labels the outputs are small. Scaled so, a usual row has a confidence near 95%.
      const float lead = (scores.rowwise().maxCoeff() - scores.rowwise().mean()).mean();
      if (lead > 0) machine.coefficients *= (2.5F + std::log(float(outputs()))) * (1 - 1 / float(outputs())) / lead;
    }
    return {std::move(machine), target};
  }

 private:
  MatrixView own_rows() const { return own_.inputs.leftCols(own_.inputs.cols() - 1); }
  Index outputs() const { return std::max<Index>(1, std::ssize(training_set_.blank_model().classes)); }

  /// Diffusion: a gradient step on the distances that this peer has seen, then the mean with its neighbours' V.
  Phase completion(const std::vector<io::Bytes>& announcements) {
    const Index rank = machine_.projection.cols();
    Matrix points(rows_, rank);
    labelled_.resize(rows_);
    Index first = 0;
    for (std::size_t peer = 0; peer < announcements.size(); ++peer) {
      const auto placement = io::unpack<Placement>(announcements[peer]);
      const Index count = training_set_.sites()[peer].rows.all;
      if (placement.points.rows() != count || placement.points.cols() != rank || placement.labelled.size() != count)
        throw io::Malformed();
      points.middleRows(first, count) = placement.points;
      labelled_.segment(first, count) = placement.labelled;
      first += count;
    }
    math::PeerOptions options =
        link_options(cluster_, 6 * double(most_rows_) * (double(most_rows_) + double(rows_) / 10) * double(rank));
    options.step = {.rule = math::StepOptions::Rule::dgd, .lambda = 0};
    options.agreement = 1e-3;
    // At full rank the projection is a rotation, and no distance is left to mend.
    options.most_steps = rank < machine_.projection.rows() ? cluster_.completion.max_rounds : 0;
    return {std::make_unique<math::DistanceCost>(own_rows(), points, first_), options,
            points.reshaped<Eigen::RowMajor>()};
  }

  /// Solves for the own labels. The peers then find the sum of their solutions.
  Phase summation(const Vector& completed) {
    machine_.centres = completed.reshaped<Eigen::RowMajor>(rows_, machine_.projection.cols());
    Matrix targets = Matrix::Zero(rows_, outputs());
    for (std::size_t m = 0; m < own_.targets.size(); ++m) {
      auto row = targets.row(first_ + Index(m));
      if (own_.weights[m] == 0) continue;
      row.setConstant(outputs() == 1 ? own_.targets[m] : -1 / float(outputs()));
      if (outputs() > 1) row[static_cast<Index>(own_.targets[m])] += 1;
      row *= own_.weights[m];
    }
    const auto solution =
        math::solve_laprls(machine_.centres, labelled_, targets,
                           {cluster_.graph.neighbours, static_cast<float>(cluster_.train.lambda.value_or(0.01)),
                            static_cast<float>(0.1 * cluster_.train.unlabelled_weight)});
    if (!solution.converged) throw std::runtime_error("the kernel system did not converge; raise train.lambda");
    machine_.width = solution.width;

    math::PeerOptions options = link_options(cluster_, 0);
    options.step = {.lambda = 0, .step = 0.2, .damping = 1e-6};
    options.most_steps = cluster_.train.rounds.value_or(10'000);
    options.tolerance = 1e-6;
    const Vector share = float(training_set_.sites().size()) * solution.coefficients.reshaped<Eigen::RowMajor>();
    return {std::make_unique<math::MeanCost>(share), options, Vector::Zero(share.size())};
  }

  const config::Cluster& cluster_;
  const TrainingSet& training_set_;
  Index rows_ = 0;
  Index most_rows_ = 0;
  Index first_ = 0;  ///< of the own rows among all
  math::Examples own_;
  Vector labelled_;
  math::KernelMachine machine_;
};

}  // namespace

std::unique_ptr<TrainingPlan> laprls_plan(const config::Cluster& cluster, const TrainingSet& training_set, int self) {
  return std::make_unique<LapRlsPlan>(cluster, training_set, self);
}

}  // namespace labelmesh::pipeline
