#include "pipeline/site/labelled_means.hpp"

#include "io/data/text.hpp"
#include "math/learners/column_weights.hpp"

namespace labelmesh::pipeline {

LabelledMeans labelled_means(const std::string& site, const io::Release& release, double share,
                             const std::function<Matrix(std::span<const RowId>)>& read) {
  const io::SiteLabels& labels = release.labels;
  const bool regression = !labels.values.empty();
  LabelledMeans labelled{site, release.of_rows};
  std::vector<RowId> groups;
  // Each class is thinned evenly along the release.
  std::vector<double> due(regression ? 1 : labels.texts.size(), 1);
  for (std::size_t i = 0; i < labels.rows.size(); ++i) {
    double& owed = due[regression ? 0 : labels.spellings[i]];
    if (owed >= 1) {
      owed -= 1;
      groups.push_back(labels.rows[i]);
      if (regression)
        labelled.values.push_back(labels.values[labels.spellings[i]]);
      else
        labelled.classes.push_back(io::value_key(labels.texts[labels.spellings[i]]));
    }
    owed += std::min(share, 1.0);
  }
  if (!groups.empty()) labelled.rows = read(groups);
  return labelled;
}

Vector weigh_columns(std::span<const LabelledMeans> sites, const math::Scaling& scaling) {
  Matrix rows(0, scaling.centre.size());
  std::map<std::string, RowId> numbers;
  std::vector<RowId> classes;
  std::vector<double> values;
  for (const LabelledMeans& site : sites) {
    if (site.rows.size() == 0) continue;
    if (site.rows.cols() != rows.cols() || site.rows.rows() != std::ssize(site.classes) + std::ssize(site.values))
      throw std::runtime_error("a site's labelled groups do not fit; install the same labelmesh on all hosts");
    rows.conservativeResize(rows.rows() + site.rows.rows(), Eigen::NoChange);
    rows.bottomRows(site.rows.rows()) = site.rows;
    for (const std::string& name : site.classes)
      classes.push_back(numbers.try_emplace(name, numbers.size()).first->second);
    values.insert(values.end(), site.values.begin(), site.values.end());
  }
  scaling.apply(rows);
  return math::column_weights(rows.cwiseMax(-1e6F).cwiseMin(1e6F), values.empty() ? classes : math::quartiles(values));
}

}  // namespace labelmesh::pipeline
