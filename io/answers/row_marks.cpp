#include "io/answers/row_marks.hpp"

#include "io/bytes.hpp"
#include "io/data/array.hpp"
#include "io/data/number.hpp"
#include "io/data/site_data.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "math/parallel.hpp"

namespace labelmesh::io {
namespace {

using math::BandHashes;
constexpr int band_count = std::tuple_size_v<BandHashes>;

template <class T>
std::uint64_t hash_of_bits(const T& value, std::uint64_t seed = 0) {
  return checksum({reinterpret_cast<const std::uint8_t*>(&value), sizeof value}, seed);
}

std::vector<BandHashes> bands_of_array(const Array& array) {
  std::vector<BandHashes> bands(array.rows());
  math::parallel_for(array.rows(), 4096, [&](Index first, Index count) {
    Matrix row(1, array.columns());
    for (Index i = first; i < first + count; ++i) {
      array.read(i, row);
      bands[i] = math::hash_bands({row.data(), std::size_t(row.size())});
    }
  });
  return bands;
}

/// A column's name settles its band, so that the columns' order does not count. An empty cell adds nothing.
std::vector<BandHashes> bands_of_table(const Table& table) {
  std::vector<std::pair<Index, std::uint64_t>> columns;
  for (Index j = 0; j < table.columns(); ++j)
    if (j != table.label_column() && j != table.id_column() && !table.is_derived(j))
      columns.emplace_back(j, checksum(as_bytes(folded(table.name(j)))));
  std::vector<BandHashes> bands(table.rows());
  math::parallel_for(table.rows(), 4096, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      for (const auto& [j, name] : columns)
        if (const float cell = table.numbers()(i, j); !std::isnan(cell))
          bands[i][name % band_count] += hash_of_bits(cell + table.origin(j), name);
  });
  for (const auto& [j, name] : columns)
    for (const Table::Word& word : table.words(j))
      bands[word.row][name % band_count] += checksum(as_bytes(value_key(word.cell.text())), name);
  return bands;
}

int bands_apart(const BandHashes& a, const BandHashes& b) {
  int count = 0;
  for (int band = 0; band < band_count; ++band) count += a[band] != b[band];
  return count;
}

}  // namespace

RowMarks::RowMarks(const SiteData& data)
    : data_(data), bands_(data.table() ? bands_of_table(*data.table()) : bands_of_array(*data.array())) {
  for (RowId row = 0; row < bands_.size(); ++row) by_id_[id_of(row)].push_back(row);
}

std::string RowMarks::id_of(RowId row) const {
  if (!data_.table() || !data_.table()->id_column()) return {};
  const std::string id = data_.id(row);
  return is_missing(id) ? std::string() : value_key(id);
}

RowMark RowMarks::mark(RowId row) const {
  RowMark made{id_of(row), bands_[row]};
  const std::vector<RowId>& rivals = by_id_.at(made.id);
  int nearest = band_count;
  for (const RowId other : rivals) {
    if (other == row) continue;
    nearest = std::min(nearest, bands_apart(made.bands, bands_[other]));
    made.copy += other < row && made.bands == bands_[other];
  }
  made.leeway = !made.id.empty() && rivals.size() == 1 ? band_count : std::clamp(nearest - 1, 0, 2);
  return made;
}

std::optional<RowId> RowMarks::find(const RowMark& mark) const {
  const auto rivals = by_id_.find(mark.id);
  if (rivals == by_id_.end()) return std::nullopt;
  std::vector<RowId> nearest;
  int least = mark.leeway;
  for (const RowId row : rivals->second) {
    const int apart = bands_apart(mark.bands, bands_[row]);
    if (apart > least) continue;
    if (std::exchange(least, apart) > apart) nearest.clear();
    nearest.push_back(row);
  }
  if (least == 0 && mark.copy < nearest.size()) return nearest[mark.copy];
  return least > 0 && nearest.size() == 1 ? std::optional(nearest.front()) : std::nullopt;
}

std::vector<std::uint64_t> RowMarks::keys() const {
  std::vector<std::uint64_t> all(bands_.size());
  for (const auto& [id, rows] : by_id_)
    for (const RowId row : rows) all[row] = id.empty() ? hash_of_bits(bands_[row]) : checksum(as_bytes(id));
  return all;
}

}  // namespace labelmesh::io
