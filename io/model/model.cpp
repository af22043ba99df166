#include "io/model/model.hpp"

#include "io/data/csv_writer.hpp"
#include "io/model/known_fractions.hpp"
#include "io/model/new_rows.hpp"
#include "math/parallel.hpp"

namespace labelmesh::io {

Vector Model::known_fractions(const MatrixView& rows) const {
  return io::known_fractions(rows, predictor.reliance(), schema, scaling);
}

std::vector<math::Prediction> Model::predict(const SiteData& data) const {
  const auto features = rows_to_predict(data, schema);
  std::vector<math::Prediction> predictions(data.rows());
  math::parallel_for(data.rows(), 1024, [&](Index first, Index count) {
    Matrix rows(count, schema.features);
    features->read(first, rows);
    const Vector known = known_fractions(rows);
    scaling.apply(rows);
    std::ranges::copy(predictor.predict(rows, known), predictions.begin() + first);
  });
  return predictions;
}

std::string predictions_as_csv(const Model& model, const std::filesystem::path& data) {
  const bool regression = model.predictor.target.has_value();
  const SiteData rows(data, {}, model.reading, regression ? config::Task::regression : config::Task::classification);
  const auto predictions = model.predict(rows);
  std::string text = "id,label,confidence\n";
  for (Index row = 0; row < rows.rows(); ++row) {
    const auto& [label, value, confidence] = predictions[row];
    append_csv_row(text, {rows.id(row), regression ? fmt::format("{:.9g}", value) : model.classes[label],
                          fmt::format("{:.4f}", confidence)});
  }
  return text;
}

}  // namespace labelmesh::io
