#include "io/data/site_data.hpp"

#include <unordered_set>

#include <nlohmann/json.hpp>

#include "io/answers/answers.hpp"
#include "io/archive.hpp"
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
  std::vector<std::string> notes;
  std::vector<std::string> private_columns;
  PlacedAnswers answers;
  std::optional<SiteLabels> answered;  ///< the labels, if there are answers
  std::optional<RowMarks> marks;
  std::optional<std::uint64_t> data_checksum;
};

namespace {

/// Under the names that they have after the site's renaming.
std::vector<std::string> private_columns_of(const config::Client& client, const config::Policy& policy) {
  std::vector<std::string> names = policy.private_columns;
  for (const std::string& name : policy.private_columns)
    for (const auto& [from, to] : client.mapping.rename)
      if (folded(from) == folded(name)) names.push_back(to);
  return names;
}

/// A slip in a name would let the column out.
void require_private_columns(const Table* table, const config::Client& client, const config::Policy& policy) {
  for (const std::string& name : policy.private_columns) {
    bool found = false;
    for (const std::string& spelling : private_columns_of(client, {.private_columns = {name}})) {
      const auto column = table ? table->find(spelling) : std::nullopt;
      found |= column.has_value();
      if (column && column == table->label_column())
        throw Refusal(
            "its policy keeps the column of labels private, so it takes no part; set label_column to another");
    }
    if (!found)
      throw InputError("{}: private_columns names {}, which is no column of {}; check its spelling",
                       policy.file.string(), quote(name), client.data.string());
  }
}

config::Data options_of(const config::Client& client, const config::Cluster& cluster, const config::Policy& policy) {
  config::Data options = cluster.data;
  options.as_typed = !cluster.completion.references.empty();
  options.mapping = client.mapping;
  const std::vector<std::string> kept = private_columns_of(client, policy);
  options.ignore_columns.insert(options.ignore_columns.end(), kept.begin(), kept.end());
  std::erase_if(options.time_columns, [&](const config::TimeColumn& time) { return lists(kept, time.column); });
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
    : SiteData(client, cluster, config::load_policy(cluster, client.name)) {}

SiteData::SiteData(const config::Client& client, const config::Cluster& cluster, const config::Policy& policy)
    : SiteData(client.data, client.labels, options_of(client, cluster, policy), cluster.job.task) {
  require_private_columns(table(), client, policy);
  content_->private_columns = private_columns_of(client, policy);
  content_->site = client.name;
  const auto& table = content_->table;
  if (table && !table->id_column() && !cluster.data.id_column.empty())
    throw InputError("{} has no column {}; check id_column under [data]", table->file_name(),
                     quote(cluster.data.id_column));
  if (table && cluster.job.task == config::Task::classification)
    refuse_marker_beside_blanks(*table, labels(), options());
  read_answers_of(client, cluster);
}

void SiteData::read_answers_of(const config::Client& client, const config::Cluster& cluster) {
  const std::filesystem::path file = cluster.answers_file(client);
  std::vector<Answer> all = read_answers(file);
  content_->answers = all.empty() ? PlacedAnswers() : PlacedAnswers(std::move(all), marks(), source_labels());
  content_->answered.reset();
  if (!answers().of_row.empty())
    content_->answered = answers().laid_over(source_labels(), options(), cluster.job.task, file);
}

void SiteData::read_labels_again(const config::Client& client, const config::Cluster& cluster) {
  if (!client.labels.empty()) {
    content_->label_file = InputFile(client.labels);
    content_->labels = labels_in_file(content_->label_file, rows(), table(), options(), cluster.job.task);
  }
  read_answers_of(client, cluster);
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
const SiteLabels& SiteData::labels() const { return content_->answered ? *content_->answered : content_->labels; }
const SiteLabels& SiteData::source_labels() const { return content_->labels; }
const PlacedAnswers& SiteData::answers() const { return content_->answers; }
const RowMarks& SiteData::marks() const { return content_->marks ? *content_->marks : content_->marks.emplace(*this); }
const Table* SiteData::table() const { return content_->table ? &*content_->table : nullptr; }
const Array* SiteData::array() const { return content_->array ? &*content_->array : nullptr; }

std::uint64_t SiteData::fingerprint() const {
  const std::uint64_t of_labels = checksum(as_bytes(content_->label_file.content()));
  std::uint64_t hash = checksum(as_bytes(content_->data.content()), of_labels);
  const config::Mapping& mapping = options().mapping;
  if (mapping.changes_columns() || !mapping.classes.empty() || !content_->private_columns.empty())
    hash = checksum(as_bytes(nlohmann::json(options()).dump()), hash);
  return content_->answered ? checksum(pack(*content_->answered), hash) : hash;
}

std::uint64_t SiteData::rows_fingerprint() const {
  if (!content_->data_checksum)
    content_->data_checksum =
        checksum(as_bytes(content_->data.content()), checksum(as_bytes(nlohmann::json(options()).dump())));
  return *content_->data_checksum;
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
    if (names.contains(folded(name)) && !lists(content_->private_columns, name)) survey.ignored.push_back(name);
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
  const auto column = table() ? table()->id_column() : std::nullopt;
  return column ? table()->cell(row, *column).text() : std::to_string(row + 1);
}

}  // namespace labelmesh::io
