#include "io/data/site_data.hpp"

#include <unordered_set>

#include "io/bytes.hpp"
#include "io/data/array.hpp"
#include "io/data/column_survey.hpp"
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
};

SiteData::SiteData(const config::Client& client, const config::Cluster& cluster)
    : SiteData(client.data, client.labels, cluster.data, cluster.job.task) {
  content_->site = client.name;
  const auto& table = content_->table;
  if (table && !table->id_column() && !cluster.data.id_column.empty())
    throw InputError("{} has no column {}; check id_column under [data]", table->file_name(),
                     quote(cluster.data.id_column));
}

SiteData::SiteData(const std::filesystem::path& data, const std::filesystem::path& labels, const config::Data& options,
                   config::Task task) try
    : content_(new Content{.site = data.string(), .options = options, .data = InputFile(data)}) {
  Content& content = *content_;
  if (Array::recognises(content.data))
    content.array.emplace(content.data).require_numbers();
  else
    content.labels = labels_in_table(content.table.emplace(content.data, options), options, task);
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
const SiteLabels& SiteData::labels() const { return content_->labels; }
const Table* SiteData::table() const { return content_->table ? &*content_->table : nullptr; }
const Array* SiteData::array() const { return content_->array ? &*content_->array : nullptr; }

std::uint64_t SiteData::fingerprint() const {
  return checksum(as_bytes(content_->data.content()), checksum(as_bytes(content_->label_file.content())));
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
  if (array()) {
    features = std::make_unique<Array>(*array());
  } else if (schema.columns.empty()) {
    // The schema is that of arrays, so the table's columns count by their order.
    Schema in_order;
    for (const auto& column : survey().named)
      if (column.kind != ColumnKind::identifier) in_order.columns.push_back({column.name});
    features = std::make_unique<TableFeatures>(*table(), in_order);
  } else {
    features = std::make_unique<TableFeatures>(*table(), schema);
  }
  if (features->columns() != schema.features)
    throw InputError("{} has {} features, but {} are needed; give it the same columns as the sites' files",
                     content_->data.name(), features->columns(), schema.features);
  return features;
}

std::string SiteData::id(Index row) const {
  return content_->ids.empty() ? std::to_string(row + 1) : content_->ids[row];
}

}  // namespace labelmesh::io
