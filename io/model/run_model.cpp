#include "io/model/run_model.hpp"

#include "io/data/csv_writer.hpp"
#include "io/model/known_fractions.hpp"
#include "io/model/new_rows.hpp"
#include "math/columns.hpp"
#include "math/decision/row_scores.hpp"
#include "math/decision/trust.hpp"
#include "math/parallel.hpp"

namespace labelmesh::io {
namespace {

/// A missing cell counts as its column's mean, and an empty row would pass for a typical one. The held-out labels
/// allow for the usual gaps; below half of its cells, a row's answer moves towards what is known without any.
Vector trust_in_rows(const RunModel& model, const math::Features* features, Index rows) {
  Vector trust = Vector::Ones(rows);
  if (!features || model.schema.columns.empty() || model.frame.basis.size() == 0) return trust;
  const Vector reliance = model.frame.basis.rowwise().squaredNorm();
  math::parallel_for(rows, 256, [&](Index first, Index count) {
    Matrix cells(count, features->columns());
    features->read(first, cells);
    trust.segment(first, count) = (2 * known_fractions(cells, reliance, model.schema, model.frame.scaling)).cwiseMin(1);
  });
  return trust;
}

}  // namespace

SiteResult RunModel::predict(const SiteData& data) const {
  const auto features = rows_to_predict(data, schema);
  const Matrix places = frame.points(*features);
  const math::PointIndex index(points, 1);
  math::SparseMatrix in_order;
  for (const RowId point : index.row_of_node) {
    std::ranges::copy(scores.row(point), std::back_inserter(in_order.entries));
    in_order.end_row();
  }
  const math::RowGraph graph(places, 0);
  const math::Given none{.values = Matrix(0, score_columns())};
  const Matrix votes = classes.empty() ? graph.scores(graph.near(index.cells), in_order, none)
                                       : graph.votes(graph.near(index.cells), in_order, none, {}).of_nodes;
  return answer(features.get(), places, math::gather_rows(votes, graph.node_of_row()));
}

SiteResult RunModel::answer(const math::Features* features, const Matrix& places, const Matrix& votes) const {
  const Vector trust = trust_in_rows(*this, features, votes.rows());
  math::Answers answers = ensemble.answer(frame, features, places, votes, trust);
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
    const float deviation = std::lerp(target.deviation, answers.deviations[row], trust[row]);
    result.margins[row] = deviations_for_95_in_100 * target.unit * deviation;
    result.confidence[row] = math::value_confidence(deviation, target.deviation);
  }
  if (!classes.empty()) result.probabilities = std::move(answers.outputs);
  return result;
}

std::string predictions_as_csv(const RunModel& model, const std::filesystem::path& data) {
  const bool regression = model.classes.empty();
  const SiteData rows(data, {}, model.reading, regression ? config::Task::regression : config::Task::classification);
  const SiteResult result = model.predict(rows);
  std::string text = regression ? "id,label,confidence,low,high\n" : "id,label,confidence\n";
  for (Index row = 0; row < rows.rows(); ++row) {
    append_csv_cell(text, rows.id(row));
    append_answer(text += ',', result, row);
    append_interval(text, result, row);
    text += '\n';
  }
  return text;
}

}  // namespace labelmesh::io
