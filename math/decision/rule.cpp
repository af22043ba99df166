#include "math/decision/rule.hpp"

#include <algorithm>

#include "math/decision/shares.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// Votes are the excesses to this power, which makes them about as sure as they are right.
constexpr float vote_power = 2.5F;

float ramp(double value, double from, double to) { return float(std::clamp((value - from) / (to - from), 0.0, 1.0)); }

/// A trace of the score itself is kept, so that a class whose score is level still beats one whose score is zero.
template <class Row>
auto excess(const Row& scores, const Eigen::RowVectorXf& floors) {
  return (scores - floors).cwiseMax(0) + 0.002F * scores.cwiseMax(0);
}

/// Each class's 2nd percentile.
Eigen::RowVectorXf floors_of(const Matrix& sample) {
  Eigen::RowVectorXf floors(sample.cols());
  for (Index c = 0; c < sample.cols(); ++c) {
    Vector column = sample.col(c);
    std::nth_element(column.begin(), column.begin() + column.size() / 50, column.end());
    floors[c] = std::max(column[column.size() / 50], 0.F);
  }
  return floors;
}

Vector stated_shares(const Evidence& evidence) {
  return VectorD::Map(evidence.class_shares.data(), evidence.scores.cols()).cast<float>();
}

/// The stated shares of all nodes, as shares of the unlabelled ones.
Vector open_shares(const Evidence& evidence) {
  const Vector sizes = stated_shares(evidence) * float(evidence.scores.rows());
  const Vector open = (sizes - evidence.given.values.colwise().sum().transpose()).cwiseMax(0.05F * sizes);
  return open / open.sum();
}

}  // namespace

Matrix Rule::votes(const MatrixView& scores) const {
  Matrix votes(scores.rows(), scores.cols());
  parallel_for(scores.rows(), 1024, [&](Index first, Index count) {
    auto block = votes.middleRows(first, count);
    for (Index i = 0; i < count; ++i) {
      auto row = block.row(i).array();
      if (unit > 0) {
        row = scores.row(first + i).cwiseProduct(gains);
        row = (row - row.maxCoeff()) / unit;
        // However slight the lead, it must outlast rounding.
        row = (row + 1e-4F * row.sign()).exp();
      } else {
        row = excess(scores.row(first + i), floors).cwiseProduct(gains).array() + 1e-36F;
        row *= 1 / row.maxCoeff();
      }
    }
    static_assert(vote_power == 2.5F, "a square times a root is many times faster than a general power");
    Eigen::Map<Eigen::ArrayXf> all(block.data(), block.size());
    all = all.square() * all.sqrt();
    for (Index i = 0; i < count; ++i) block.row(i) *= 1 / block.row(i).sum();
  });
  return votes;
}

float need_of_evening(const Evidence& evidence, const Matrix& around, Index open_nodes) {
  if (evidence.kind != Scores::harmonic) return 0;
  double at_labels = 0;
  double in_all = 1e-30;
  for (Index label = 0; label < around.rows(); ++label) {
    const double degree = degree_of(evidence.weights, evidence.given.nodes[label]);
    const double fall = (evidence.given.values.row(label) - around.row(label)).cwiseAbs().sum() / 2;
    at_labels += degree * fall * fall;
    in_all += degree * fall;
  }
  return ramp(at_labels / in_all, 0.08, 0.2) * ramp(double(open_nodes), 40, 120);
}

Rule choose_rule(const Evidence& evidence, const Matrix& sample, const HeldOut& held, float evening) {
  const Index classes = sample.cols();
  Rule rule{Eigen::RowVectorXf::Zero(classes), Eigen::RowVectorXf::Ones(classes)};
  const bool stated = !evidence.class_shares.empty();
  if (evidence.kind == Scores::poisson) {
    if (stated) rule.gains = stated_shares(evidence);
    rule.unit = 3 * (sample * rule.gains.asDiagonal()).cwiseAbs().sum() / float(sample.size() + 1) + 1e-20F;
    return rule;
  }
  if (sample.rows() == 0) return rule;
  // A floor that the classes have in common keeps their order, and makes the votes tell more.
  if (evidence.kind == Scores::spreading)
    rule.floors.setConstant(floors_of(sample).minCoeff());
  else
    rule.floors = evening * floors_of(sample);
  if (evening == 0 && !stated) return rule;

  Eigen::RowVectorXf masses = Eigen::RowVectorXf::Zero(classes);
  for (Index i = 0; i < sample.rows(); ++i) masses += excess(sample.row(i), rule.floors);
  // A class that the sample all but misses is taken to fill a part of one row.
  masses.array() += 1e-2F * masses.mean() * float(classes) / float(sample.rows()) + 1e-30F;
  rule.gains = masses.mean() / masses.array();

  const Matrix votes = rule.votes(sample);
  const Vector plain = -vote_power * rule.gains.transpose().array().log();
  Vector tilt;
  if (stated) {
    tilt = tilt_to_shares(votes, open_shares(evidence));
  } else {
    const Vector counts = evidence.given.values.colwise().sum();
    tilt = plain + evening * (tilt_from_labels(votes, rule.votes(held.scores), held.classes, counts, plain) - plain);
  }
  rule.gains.array() *= ((tilt.array() - tilt.maxCoeff()) / vote_power).exp().transpose();
  return rule;
}

}  // namespace labelmesh::math
