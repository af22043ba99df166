#include "io/release/row_keys.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/data/column_survey.hpp"
#include "io/data/number.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "math/graph/targets.hpp"
#include "math/kernels/release.hpp"
#include "math/parallel.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {
namespace {

std::uint64_t text_hash(std::string_view text, std::uint64_t seed = 0) { return checksum(as_bytes(text), seed) | 1; }

void hash_contents(const math::Features& rows, std::vector<RowKey>& keys) {
  math::parallel_for(rows.rows(), 4096, [&](Index first, Index count) {
    Matrix block(8, rows.columns());
    for (Index i = 0; i < count; ++i) {
      const Index place = i % block.rows();
      if (place == 0) rows.read(first + i, block.topRows(std::min(block.rows(), count - i)));
      const math::BandHashes bands = math::hash_bands({&block(place, 0), std::size_t(block.cols())});
      RowKey& key = keys[first + i];
      key.content = text_hash({reinterpret_cast<const char*>(bands.data()), sizeof bands});
      std::ranges::transform(bands, key.bands.begin(), [](std::uint32_t band) { return band >> 16; });
    }
  });
}

std::string name_in(const Table& table, Index row, std::optional<Index> column) {
  const Cell cell = column ? table.cell(row, *column) : Cell{};
  return cell.raw.empty() || is_missing(cell.raw) ? std::string() : value_key(cell.text());
}

/// Without a subject column, or where its cell is empty, rows with one id are one subject.
void hash_name(const Table& table, Index row, std::optional<Index> subjects, RowKey& key) {
  const std::string id = name_in(table, row, table.id_column());
  const std::string subject = name_in(table, row, subjects);
  if (id.empty() && subject.empty()) return;
  key.subject = text_hash(subject.empty() ? id : subject);
  key.id = text_hash(id, key.subject);
}

void hash_names(const Table& table, const config::Data& options, std::vector<RowKey>& keys) {
  const auto subjects = subject_column(table, options);
  if (!subjects && !table.id_column()) return;
  math::parallel_for(table.rows(), 8192, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) hash_name(table, row, subjects, keys[row]);
  });
}

}  // namespace

std::vector<RowKey> keys_of_rows(const SiteData& data, const math::Features* features, const config::Data& options,
                                 std::span<const RowId> rows) {
  std::vector<RowKey> keys(rows.size());
  if (features) hash_contents(math::HeldRows(math::read_rows(*features, rows)), keys);
  if (!data.table()) return keys;
  const auto subjects = subject_column(*data.table(), options);
  for (std::size_t i = 0; i < rows.size(); ++i) hash_name(*data.table(), rows[i], subjects, keys[i]);
  return keys;
}

void BandFrequencies::add(const RowKey& key) {
  ++rows_;
  for (Index band = 0; band < bands_; ++band) ++counts_[band << 16 | key.bands.at(band)];
}

double BandFrequencies::chance(const RowKey& known, const RowKey& other) const {
  double product = 1;
  for (Index band = 0; band < bands_; ++band)
    if (known.bands.at(band) == other.bands.at(band)) product *= counts_[band << 16 | known.bands.at(band)] / rows_;
  return product;
}

RowKeys::RowKeys(const SiteData& data, const math::Features& identifying, const config::Data& options)
    : keys(data.rows()),
      order(math::row_range(0, data.rows())),
      bands(std::min<Index>(identifying.columns(), RowKey().bands.size())),
      unique_content(data.rows()) {
  hash_contents(identifying, keys);
  if (data.table()) hash_names(*data.table(), options, keys);

  const SiteLabels& given = data.labels();
  std::vector<std::uint64_t> labels(keys.size());
  for (std::size_t i = 0; i < given.rows.size(); ++i)
    labels[given.rows[i]] = text_hash(given.texts[given.spellings[i]]);
  std::ranges::sort(order, {},
                    [&](RowId row) { return std::tuple(keys[row].content, keys[row].id, ~labels[row], row); });

  BandFrequencies frequencies(bands);
  for (std::size_t i = 0; i < order.size(); ++i)
    if (i == 0 || keys[order[i]].content != keys[order[i - 1]].content) frequencies.add(keys[order[i]]);
  for (RowId row = 0; row < keys.size(); ++row) {
    unique_content[row] = frequencies.rows() * frequencies.chance(keys[row], keys[row]) < 0.01;
    if (unique_content[row] && keys[row].subject == 0) keys[row].subject = keys[row].content;
  }
}

}  // namespace labelmesh::io
