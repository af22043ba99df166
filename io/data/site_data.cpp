#include "io/data/site_data.hpp"

#include <unordered_set>

#include <nlohmann/json.hpp>

#include "io/bytes.hpp"
#include "io/data/array.hpp"
#include "io/data/column_survey.hpp"
#include "io/data/json.hpp"
#include "io/data/label_collector.hpp"
#include "io/data/table_features.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {

struct SiteData::Content {
  std::string site;
  config::Data options;
  InputFile data;
  InputFile label_file;
  std::optional<Array> array;  ///< either this
  std::optional<Table> table;  ///< or this
  SiteLabels labels;
  std::vector<std::string> ids;  ///< a copy, as the mapped file may be saved again during a long run
  std::vector<std::string> notes;
};

namespace {

config::Data options_of(const config::Client& client, const config::Cluster& cluster) {
  config::Data options = cluster.data;
  options.as_typed = !cluster.completion.references.empty();
  options.mapping = client.mapping;
  return options;
}

/// Features that are taken from other origins.
class Shifted final : public math::Features {
 public:
  Shifted(std::unique_ptr<Features> source, Eigen::RowVectorXf shift)
      : source_(std::move(source)), shift_(std::move(shift)) {}
  Index rows() const override { return source_->rows(); }
  Index columns() const override { return source_->columns(); }
  void read(Index first, MatrixSpan out) const override {
    source_->read(first, out);
    out.rowwise() += shift_;
  }

 private:
  std::unique_ptr<Features> source_;
  Eigen::RowVectorXf shift_;
};

}  // namespace

SiteData::SiteData(const config::Client& client, const config::Cluster& cluster)
    : SiteData(client.data, client.labels, options_of(client, cluster), cluster.job.task) {
  content_->site = client.name;
  const auto& table = content_->table;
  if (table && !table->id_column() && !cluster.data.id_column.empty())
    throw InputError("{} has no column {}; check id_column under [data]", table->file_name(),
                     quote(cluster.data.id_column));
  if (table && cluster.job.task == config::Task::classification)
    refuse_marker_beside_blanks(*table, labels(), options());
}

SiteData::SiteData(const std::filesystem::path& data, const std::filesystem::path& labels, const config::Data& options,
                   config::Task task) try
    : content_(new Content{.site = data.string(), .options = options, .data = InputFile(data)}) {
  Content& content = *content_;
  if (Array::recognises(content.data)) {
    if (options.mapping.changes_columns())
      throw InputError(
          "{} is an array, whose columns have no names; take rename, values and units out of its [[client]] table",
          data.string());
    content.array.emplace(content.data).require_numbers();
    content.notes = content.array->mend(options);
  } else {
    content.labels = labels_in_table(content.table.emplace(content.data, options), options, task);
    content.notes = content.table->notes();
  }
  content.labels.site_rows = rows();
  if (const auto column = table() ? table()->id_column() : std::nullopt) {
    content.ids.resize(rows());
    for (Index row = 0; row < rows(); ++row) content.ids[row] = table()->cell(row, *column).text();
  }
  if (labels.empty()) return;
  if (!content.labels.rows.empty())
    throw InputError("{} has labels in column {}, and {} gives labels too; keep one of the two", data.string(),
                     quote(options.label_column), labels.string());
  content.label_file = InputFile(labels);
  content.labels = labels_in_file(content.label_file, rows(), table(), options, task);
} catch (const std::bad_alloc&) {
  refuse_for_memory(data.string());
}

SiteData::~SiteData() = default;

Index SiteData::rows() const { return table() ? table()->rows() : array()->rows(); }
const std::string& SiteData::file_name() const { return content_->data.name(); }
const config::Data& SiteData::options() const { return content_->options; }
const std::vector<std::string>& SiteData::notes() const { return content_->notes; }
const SiteLabels& SiteData::labels() const { return content_->labels; }
const Table* SiteData::table() const { return content_->table ? &*content_->table : nullptr; }
const Array* SiteData::array() const { return content_->array ? &*content_->array : nullptr; }

std::uint64_t SiteData::fingerprint() const {
  const auto of_files =
      checksum(as_bytes(content_->data.content()), checksum(as_bytes(content_->label_file.content())));
  const config::Mapping& mapping = options().mapping;
  if (!mapping.changes_columns() && mapping.classes.empty()) return of_files;
  return checksum(as_bytes(nlohmann::json(options()).dump()), of_files);
}

std::vector<double> SiteData::origins(const Schema& schema) const {
  if (array()) return array()->origins();
  std::vector<double> found;
  for (const SchemaColumn& wanted : schema.columns) {
    const auto column = table()->find(wanted.name);
    found.insert(found.end(), wanted.width(), column && wanted.categories.empty() ? table()->origin(*column) : 0);
  }
  if (std::ranges::count(found, 0) == std::ssize(found)) found.clear();
  return found;
}

Survey SiteData::survey() const {
  if (array()) return {content_->site, rows(), array()->columns()};
  Survey survey{content_->site, rows(), table()->columns(), true, survey_columns(*table(), content_->options)};
  std::unordered_set<std::string> names;
  for (const auto& name : table()->layout().names) names.insert(folded(name));
  for (const auto& name : content_->options.ignore_columns)
    if (names.contains(folded(name))) survey.ignored.push_back(name);
  return survey;
}

std::unique_ptr<math::Features> SiteData::features(const Schema& schema) const {
  std::unique_ptr<math::Features> features;
  std::vector<double> own = origins(schema);
  if (array()) {
    features = std::make_unique<Array>(*array());
  } else if (schema.columns.empty()) {
    // The schema is that of arrays, so the table's columns count by their order.
    Schema in_order;
    for (const auto& column : survey().named)
      if (column.kind != ColumnKind::identifier) in_order.columns.push_back({column.name});
    features = std::make_unique<TableFeatures>(*table(), in_order, content_->site);
    own = origins(in_order);
  } else {
    features = std::make_unique<TableFeatures>(*table(), schema, content_->site);
  }
  if (features->columns() != schema.features)
    throw InputError("{} has {} features, but {} are needed; give it the same columns as the sites' files",
                     content_->data.name(), features->columns(), schema.features);
  if (own == schema.origins) return features;
  own.resize(schema.features);
  return std::make_unique<Shifted>(std::move(features), Eigen::RowVectorXf::NullaryExpr(schema.features, [&](Index j) {
                                     return float(own[j] - schema.origin(j));
                                   }));
}

std::string SiteData::id(Index row) const {
  return content_->ids.empty() ? std::to_string(row + 1) : content_->ids[row];
}

}  // namespace labelmesh::io
