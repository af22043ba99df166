#include <set>

#include "io/data/subject_rows.hpp"
#include "io/release/categories.hpp"
#include "io/release/recognition.hpp"
#include "io/release/site_columns.hpp"
#include "io/release/site_release.hpp"

namespace labelmesh::io {
namespace {

class RowRelease final : public Release {
 public:
  RowRelease(const SiteData& data, config::Data options, Index least)
      : data_(data), options_(std::move(options)), least_(least) {
    labels = data.labels();
    of_rows = true;
    fully_labelled = std::ssize(labels.rows) == data.rows();
    fingerprint = data.fingerprint();
    means_fingerprint = data.rows_fingerprint();
    accepted = data.options().mapping.accept;
  }

  Survey survey() const override {
    if (least_ == 1 || !data_.table()) return data_.survey();
    const SiteColumns columns(data_, {}, options_);
    if (columns.list.empty()) return columns.survey;
    StoredGroups nothing;
    return survey_of(
        columns,
        nameable_columns(columns, recognise_rows(nothing, RowKeys(data_, *columns.rows, options_)).newcomers, least_));
  }

  std::unique_ptr<math::Features> features(const Schema& schema) const override {
    return rows_with_their_subjects(data_, schema);
  }
  VectorD deviations(const Schema&) const override { return {}; }

 private:
  void describe_columns(Profile& profile) const override {
    const SiteColumns columns(data_, {}, options_);
    profile.site = columns.survey.site;
    profile.origins = columns.origins;
    if (data_.table()) profile.keys = keys_of(columns.list);
    if (shows_figures && columns.rows) profile.figures = column_figures(*columns.rows, {});
    // A category that the survey does not name must not be named here.
    if (least_ == 1 || !data_.table()) return;
    std::set<std::string> named;
    for (const SurveyColumn& column : survey().named)
      for (const std::string& category : column.categories) named.insert(column_key(column.name, category));
    for (Index j = 0; j < columns.count(); ++j)
      if (columns.list[j].is_category() && !named.contains(profile.keys[j])) profile.keys[j] = fmt::format("\n{}", j);
  }

  const SiteData& data_;
  config::Data options_;
  Index least_;
};

}  // namespace

std::shared_ptr<const Release> release_of_rows(const SiteData& data, const config::Data& options, Index least,
                                               bool shows_figures) {
  const auto release = std::make_shared<RowRelease>(data, options, least);
  release->shows_figures = shows_figures;
  return release;
}

}  // namespace labelmesh::io
