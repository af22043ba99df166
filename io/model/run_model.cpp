#include "io/model/run_model.hpp"

#include "math/columns.hpp"
#include "math/decision/row_scores.hpp"
#include "math/decision/trust.hpp"

namespace labelmesh::io {

SiteResult RunModel::predict(const SiteData& data) const {
  const auto features = data.features(schema);
  const Matrix places = frame.points(*features);
  const math::PointIndex index(points, 1);
  math::SparseMatrix in_order;
  for (const RowId point : index.row_of_node) {
    std::ranges::copy(scores.row(point), std::back_inserter(in_order.entries));
    in_order.end_row();
  }
  const math::RowGraph graph(places, 0);
  const math::Given none{.values = Matrix(0, score_columns())};
  const Matrix votes = classes.empty() ? graph.scores(index.cells, in_order, none)
                                       : graph.votes(index.cells, in_order, none, {}).of_nodes;
  return results(ensemble.answer(frame, features.get(), places, math::gather_rows(votes, graph.node_of_row())));
}

SiteResult RunModel::results(math::Answers answers) const {
  // Errors are a little heavier in the tails than normal ones, and their deviation is itself an estimate.
  constexpr double deviations_for_95_in_100 = 2.1;
  const Index rows = answers.outputs.rows();
  SiteResult result{classes, std::vector<std::int32_t>(rows, -1), {}, std::vector<float>(rows)};
  if (classes.empty()) result.values = result.margins = std::vector<double>(rows);
  for (Index row = 0; row < rows; ++row) {
    if (!answers.reached[row]) continue;
    result.confidence[row] = answers.outputs.row(row).maxCoeff(&result.classes[row]);
    if (!classes.empty()) continue;
    result.values[row] = target.offset + target.unit * answers.outputs(row, 0);
    result.margins[row] = deviations_for_95_in_100 * target.unit * answers.deviations[row];
    result.confidence[row] = math::value_confidence(answers.deviations[row], target.deviation);
  }
  if (!classes.empty()) result.probabilities = std::move(answers.outputs);
  return result;
}

}  // namespace labelmesh::io
