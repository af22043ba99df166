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

  std::unique_ptr<math::Features> features(const Schema& schema) const override { return data_.features(schema); }
  VectorD deviations(const Schema&) const override { return {}; }

 private:
  const SiteData& data_;
  config::Data options_;
  Index least_;
};

}  // namespace

std::shared_ptr<const Release> release_of_rows(const SiteData& data, const config::Data& options, Index least) {
  return std::make_shared<RowRelease>(data, options, least);
}

}  // namespace labelmesh::io
