#pragma once

#include "io/data/site_data.hpp"
#include "math/training/predictor.hpp"

namespace labelmesh::io {

/// All that it takes to label new rows, on any machine.
struct Model {
  static constexpr int version = 2;  ///< version 1 has no temperature and no class shares

  std::string kind;      ///< "mlp", "s3vm" or "laprls"
  config::Data reading;  ///< how the sites read their files
  Schema schema;
  math::Scaling scaling;
  std::vector<std::string> classes;  ///< empty for regression
  math::Predictor predictor;

  /// For rows that are not yet scaled: the fraction of the predictor's reliance for which each has cells.
  Vector known_fractions(const MatrixView& rows) const;

  /// Throws an InputError if the data lack one of the model's columns.
  std::vector<math::Prediction> predict(const SiteData& data) const;
};

void save_model(const std::filesystem::path& file, const Model& model);

/// Throws an InputError if the file is no model, is damaged, or is of a later version.
Model load_model(const std::filesystem::path& file);

/// The lines `id,label,confidence` for the rows of a data file, under that header.
std::string predictions_as_csv(const Model& model, const std::filesystem::path& data);

/// The same for the model in a file, be it from training or from a run. The `accepted` columns truly differ from
/// those that it learnt from.
std::string predictions_as_csv(const std::filesystem::path& file, const std::filesystem::path& data,
                               const std::vector<std::string>& accepted);

}  // namespace labelmesh::io
