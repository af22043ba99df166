#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/data/label_file.hpp"
#include "math/decision/ensemble.hpp"

namespace labelmesh::io {

/// What a run has learnt at one site, with which it answers for new rows. It holds some of the site's own rows.
struct RunModel {
  static constexpr int version = 1;
  static constexpr auto format = "labelmesh run model";
  static constexpr auto file_name = "run-model.json";

  /// For regression: a value is offset + unit × its score.
  struct Target {
    double offset = 0;
    double unit = 1;
    float deviation = 0;  ///< of the given values' scores
  };

  config::Data reading;
  Schema schema;
  std::vector<std::string> classes;  ///< empty for regression
  Target target;
  math::Frame frame;
  Matrix points;              ///< that new rows take the graph's scores from
  math::SparseMatrix scores;  ///< a row for each of them
  math::Ensemble ensemble;

  Index score_columns() const { return classes.empty() ? Index(math::value_columns) : std::ssize(classes); }

  /// Each row is answered as if it stood alone. Throws an InputError if the data lack one of the model's columns.
  SiteResult predict(const SiteData& data) const;

  /// For rows at these `places`, with the graph's `votes` for each. `features` is null if the rows are distances.
  SiteResult answer(const math::Features* features, const Matrix& places, const Matrix& votes) const;
};

/// As for a trained model. For regression, `low,high` follow.
std::string predictions_as_csv(const RunModel& model, const std::filesystem::path& data);

/// Writes the model into a site's folder, for its owner only. Unless training has left a model.json there, that name
/// leads to it too.
void leave_run_model(const std::filesystem::path& folder, const RunModel& model);

/// Throws std::exception if the content is damaged.
RunModel run_model_from_json(const nlohmann::json& content);

}  // namespace labelmesh::io
