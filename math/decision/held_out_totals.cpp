#include "math/decision/held_out_totals.hpp"

#include <map>

namespace labelmesh::math {
namespace {

using Totals = HeldOutTotals;

constexpr double rounding_step = 0.25;

auto parts_of(auto& totals) {
  return std::array{&totals.gradient, &totals.curvature,  &totals.fitted,    &totals.sums,
                    &totals.by_class, &totals.by_learner, &totals.confusion, &totals.probabilities};
}

/// One held-out row's scores, a row for each learner. The mean of the others stands in for one that has none.
struct RowScores {
  RowScores(const HeldOutRows& held, Index row)
      : scores(std::ssize(held.scores), held.targets.cols()), present(scores.rows()) {
    for (Index learner = 0; learner < scores.rows(); ++learner) {
      present[learner] = !std::isnan(held.scores[learner](row, 0));
      scores.row(learner) = held.scores[learner].row(row).cast<double>();
      if (present[learner] == 0) scores.row(learner).setZero();
    }
    const Eigen::RowVectorXd mean = scores.colwise().sum() / std::max(1.0, present.sum());
    for (Index learner = 0; learner < scores.rows(); ++learner)
      if (present[learner] == 0) scores.row(learner) = mean;
  }

  MatrixD scores;
  VectorD present;
};

VectorD softmax_of(const VectorD& logits) {
  const VectorD odds = (logits.array() - logits.maxCoeff()).exp();
  return odds / odds.sum();
}

Index argmax(const VectorD& values) {
  Index place = 0;
  values.maxCoeff(&place);
  return place;
}

void add_class(const RowScores& row, Index given, bool fair, const Blend& blend, Totals& totals) {
  const VectorD bias = blend.bias.cast<double>();
  const VectorD tilt = blend.tilt.cast<double>();
  const VectorD logits = bias + row.scores.transpose().lazyProduct(blend.weights.cast<double>());
  // Among the labelled rows, the classes have the labels' shares.
  const VectorD among_labels = softmax_of(logits.array() - tilt.array().log());
  const MatrixD centred = row.scores.colwise() - VectorD(row.scores.lazyProduct(among_labels));
  totals.gradient += centred.col(given);
  totals.curvature += (centred * among_labels.asDiagonal()).lazyProduct(centred.transpose());
  if (!fair) return;

  const Index chosen = argmax(logits);
  totals.by_class(Totals::given, given) += 1;
  totals.by_class(Totals::right, given) += chosen == given;
  for (Index learner = 0; learner < row.scores.rows(); ++learner) {
    const double weight = row.present[learner] * tilt[given];
    totals.by_learner(Totals::weight, learner) += weight;
    if (argmax(bias + row.scores.row(learner).transpose()) == given)
      totals.by_learner(Totals::merit, learner) += weight;
  }
  const Index classes = totals.confusion.cols();
  if (chosen >= classes) return;
  totals.confusion(given, chosen) += 1;
  totals.probabilities.row(given) += softmax_of(logits).head(classes).transpose();
}

void add_value(const RowScores& row, double target, bool fair, const Blend& blend, Totals& totals) {
  const VectorD scores = row.scores.col(0) / blend.deviation;
  const double wanted = (target - blend.bias[0]) / blend.deviation;
  const double error = wanted - scores.dot(blend.weights.cast<double>());
  totals.gradient += error * scores;
  totals.curvature += scores.lazyProduct(scores.transpose());
  totals.fitted(1) += error * error;
  if (!fair) return;
  totals.sums(Totals::squared_errors) += error * error;
  totals.sums(Totals::fourth_powers) += std::pow(error, 4);
  totals.by_learner.row(Totals::weight) += row.present.transpose();
  totals.by_learner.row(Totals::merit) +=
      (row.present.array() * (wanted - scores.array()).square()).matrix().transpose();
}

}  // namespace

HeldOutTotals::HeldOutTotals(Index learners, Index outputs)
    : gradient(MatrixD::Zero(learners, 1)),
      curvature(MatrixD::Zero(learners, learners)),
      fitted(MatrixD::Zero(1, 2)),
      sums(MatrixD::Zero(1, sum_count)),
      by_class(MatrixD::Zero(class_sum_count, outputs)),
      by_learner(MatrixD::Zero(learner_sum_count, learners)),
      confusion(outputs > most_classes ? MatrixD() : MatrixD::Zero(outputs, outputs)),
      probabilities(confusion) {}

MatrixD HeldOutTotals::packed() const {
  std::vector<double> numbers;
  for (const MatrixD* part : parts_of(*this))
    for (const double sum : std::span(part->data(), part->size()))
      numbers.push_back(std::round(std::clamp(sum, -1e14, 1e14) / rounding_step) * rounding_step);
  return MatrixD::Map(numbers.data(), 1, std::ssize(numbers));
}

void HeldOutTotals::unpack(const MatrixD& numbers) {
  if (numbers.size() != packed().size()) throw std::invalid_argument("the totals of held-out labels do not fit");
  const double* next = numbers.data();
  for (MatrixD* part : parts_of(*this)) {
    std::copy_n(next, part->size(), part->data());
    next += part->size();
  }
}

HeldOutTotals total_up(const HeldOutRows& held, const OpenRows& open, const Blend& blend, Index outputs) {
  Totals totals(blend.weights.size(), outputs);
  std::map<RowId, double> fair_of_block;
  for (Index i = 0; i < held.targets.rows(); ++i) {
    const RowScores row(held, i);
    Index given = 0;
    const float target = held.targets.row(i).maxCoeff(&given);
    if (row.present.sum() == 0 || given >= outputs) continue;
    totals.fitted(0) += 1;
    fair_of_block[held.blocks[i]] += held.fair[i];
    if (blend.is_regression())
      add_value(row, target, held.fair[i], blend, totals);
    else
      add_class(row, given, held.fair[i], blend, totals);
  }
  for (const auto& [block, rows] : fair_of_block) {
    totals.sums(Totals::rows) += rows;
    totals.sums(Totals::squared_blocks) += rows * rows;
  }
  if (open.rows > 0) {
    totals.sums(Totals::open_rows) = open.rows;
    totals.by_class.row(Totals::open_mass) =
        open.rows * blend.answers(open.scores).leftCols(outputs).colwise().mean().cast<double>();
  }
  return totals;
}

}  // namespace labelmesh::math
