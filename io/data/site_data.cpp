#include "io/data/site_data.hpp"

#include "io/bytes.hpp"
#include "io/data/array.hpp"
#include "io/data/label_collector.hpp"
#include "io/data/number.hpp"

namespace labelmesh::io {

struct SiteData::Content {
  std::string site;
  InputFile data;
  InputFile label_file;
  std::optional<Array> array;
  SiteLabels labels;
};

SiteData::SiteData(const config::Client& client, const config::Cluster& cluster)
    : SiteData(client.data, client.labels, cluster.data, cluster.job.task) {
  content_->site = client.name;
}

SiteData::SiteData(const std::filesystem::path& data, const std::filesystem::path& labels, const config::Data& options,
                   config::Task task)
    : content_(new Content{.site = data.string(), .data = InputFile(data)}) {
  content_->array.emplace(content_->data).require_numbers();
  content_->labels.site_rows = rows();
  if (labels.empty()) return;
  const Array given(content_->label_file = InputFile(labels));
  if (given.rows() != rows() || given.columns() != 1)
    throw InputError("{} must hold one label for each of the {} rows of {}", labels.string(), rows(), data.string());
  content_->labels = collect_labels({rows(), [&](Index row) { return given.text(row); },
                                     [&](Index row) { return fmt::format("{}: row {}", labels.string(), row + 1); },
                                     [&](Index row) { return plain_number(given.text(row)); }},
                                    options, task);
}

SiteData::~SiteData() = default;
Index SiteData::rows() const { return content_->array->rows(); }
const SiteLabels& SiteData::labels() const { return content_->labels; }
std::string SiteData::id(Index row) const { return std::to_string(row + 1); }
Survey SiteData::survey() const { return {content_->site, rows(), content_->array->columns()}; }

std::uint64_t SiteData::fingerprint() const {
  return checksum(as_bytes(content_->data.content()), checksum(as_bytes(content_->label_file.content())));
}

std::unique_ptr<math::Features> SiteData::features(const Schema&) const {
  return std::make_unique<Array>(*content_->array);
}

Matrix read_matrix(const std::filesystem::path& file) {
  const Array array{InputFile(file)};
  array.require_numbers();
  Matrix matrix(array.rows(), array.columns());
  array.read(0, matrix);
  return matrix;
}

}  // namespace labelmesh::io
