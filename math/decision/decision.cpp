#include "math/decision/decision.hpp"

#include <algorithm>

namespace labelmesh::math {
namespace {

/// The level below which a class's scores say nothing: their 2nd percentile over the open nodes.
Eigen::RowVectorXf floors_of(const Matrix& scores, const std::vector<RowId>& open) {
  Eigen::RowVectorXf floors(scores.cols());
  std::vector<float> column(open.size());
  for (Index c = 0; c < scores.cols(); ++c) {
    for (std::size_t i = 0; i < open.size(); ++i) column[i] = scores(open[i], c);
    const auto at = column.begin() + std::ssize(column) / 50;
    std::nth_element(column.begin(), at, column.end());
    floors[c] = *at;
  }
  return floors;
}

}  // namespace

Decision decide(const Evidence& evidence) {
  const Matrix& scores = evidence.scores;
  const Index nodes = scores.rows();
  Decision decision;
  decision.confidence.assign(evidence.reached.begin(), evidence.reached.end());
  decision.worth.assign(nodes, 0);
  if (evidence.kind == Scores::regression) return decision;

  std::vector<std::uint8_t> is_open = evidence.reached;
  for (const RowId node : evidence.given.nodes) is_open[node] = 0;
  std::vector<RowId> open;
  for (RowId node = 0; node < nodes; ++node)
    if (is_open[node]) open.push_back(node);

  Eigen::RowVectorXf floors = Eigen::RowVectorXf::Zero(scores.cols());
  Eigen::RowVectorXf gains = Eigen::RowVectorXf::Ones(scores.cols());
  if (evidence.kind == Scores::harmonic && open.size() >= 50) {
    floors = floors_of(scores, open);
    Eigen::RowVectorXf mass = Eigen::RowVectorXf::Constant(scores.cols(), 1e-20F);
    for (const RowId node : open) mass += (scores.row(node) - floors).cwiseMax(0);
    gains = evidence.given.values.colwise().sum().cwiseSqrt().cwiseQuotient(mass);
  } else if (evidence.kind == Scores::poisson && !evidence.class_shares.empty()) {
    gains = Eigen::RowVectorXd::Map(evidence.class_shares.data(), scores.cols()).cast<float>();
  }

  decision.classes.assign(nodes, -1);
  Eigen::RowVectorXf votes(scores.cols());
  for (const RowId node : open) {
    votes = (scores.row(node) - floors).cwiseProduct(gains);
    const float best = votes.maxCoeff(&decision.classes[node]);
    decision.confidence[node] = best > 0 ? best / votes.cwiseMax(0).sum() : 1.F / float(scores.cols());
    decision.worth[node] = 1 - decision.confidence[node];
  }
  for (Index i = 0; i < evidence.given.values.rows(); ++i) {
    const RowId node = evidence.given.nodes[i];
    decision.confidence[node] = evidence.given.values.row(i).maxCoeff(&decision.classes[node]);
  }
  return decision;
}

}  // namespace labelmesh::math
