#include "io/release/categories.hpp"

#include <algorithm>
#include <set>

#include "math/release/views.hpp"

namespace labelmesh::io {

std::vector<Index> nameable_columns(const SiteColumns& columns, const math::Partition& subjects, Index least) {
  Eigen::ArrayXi counts = Eigen::ArrayXi::Zero(columns.count());
  if (std::ranges::any_of(columns.list, &GroupColumn::is_category)) {
    const math::SubjectMeans means(*columns.rows, subjects);
    Matrix row(1, columns.count());
    for (Index subject = 0; subject < means.rows(); ++subject) {
      means.read(subject, row);
      counts += (row.transpose().array() > 0).cast<int>();
    }
  }
  std::vector<Index> named;
  for (Index j = 0; j < columns.count(); ++j)
    if (!columns.list[j].is_category() || counts[j] >= least) named.push_back(j);
  return named;
}

Survey survey_of(const SiteColumns& columns, std::span<const Index> named) {
  std::set<std::pair<std::string_view, std::string_view>> kept;
  for (const Index j : named)
    if (columns.list[j].is_category()) kept.emplace(columns.list[j].name, columns.list[j].category);
  Survey survey = columns.survey;
  for (SurveyColumn& column : survey.named)
    std::erase_if(column.categories, [&](const std::string& category) {
      return !kept.contains({column.name, category});
    });
  return survey;
}

}  // namespace labelmesh::io
