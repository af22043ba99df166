#include "io/model/model.hpp"

#include "io/data/csv_writer.hpp"
#include "math/parallel.hpp"

namespace labelmesh::io {
namespace {

/// If so many of the training rows had none of a column's categories, the model has learnt what having none means.
constexpr float common_blank_share = 0.05F;

}  // namespace

Vector Model::known_fractions(const MatrixView& rows) const {
  const Vector reliance = predictor.reliance();
  Vector fractions = Vector::Ones(rows.rows());
  for (Index m = 0; m < rows.rows(); ++m) {
    const auto row = rows.row(m).transpose();
    float present = row.array().isNaN().select(0, reliance).sum();
    float lacking = row.array().isNaN().select(reliance, 0).sum();
    Index first = 0;
    for (const SchemaColumn& column : schema.columns) {
      const Index count = std::ssize(column.categories);
      if (count > 0 && row.segment(first, count).isZero(0)) {
        const float weight = reliance.segment(first, count).sum();
        present -= weight;
        if (1 - scaling.centre.segment(first, count).sum() < common_blank_share) lacking += weight;
      }
      first += std::max<Index>(1, count);
    }
    if (lacking > 0) fractions[m] = std::max(present, 0.0F) / (std::max(present, 0.0F) + lacking);
  }
  return fractions;
}

std::vector<math::Prediction> Model::predict(const SiteData& data) const {
  const auto features = data.features(schema);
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
