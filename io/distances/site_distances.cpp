#include <map>

#include "io/bytes.hpp"
#include "io/data/array.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "io/distances/distance_files.hpp"

namespace labelmesh::io {
namespace {

/// Whether names only count, as 0, 1, 2 or V1, V2, V3 do.
bool only_count(const std::vector<std::string>& names) {
  const auto counts = [&](const char* prefix, std::size_t start) {
    for (std::size_t i = 0; i < names.size(); ++i)
      if (names[i] != prefix + std::to_string(start + i)) return false;
    return true;
  };
  return counts("", 0) || counts("", 1) || counts("V", 1);
}

/// The place among `names` of each of `wanted`, up to the first that is absent or wanted twice.
std::vector<Index> places_of(const std::vector<std::string>& wanted, const std::vector<std::string>& names) {
  std::map<std::string_view, Index> unused;
  for (Index i = 0; i < std::ssize(names); ++i) unused.emplace(names[i], i);
  std::vector<Index> places;
  for (const std::string& name : wanted) {
    const auto found = unused.extract(name);
    if (!found) break;
    places.push_back(found.mapped());
  }
  return places;
}

void require_width(const std::string& file, Index columns, const SquareDistances& references) {
  if (columns != references.distances.rows())
    throw InputError("{} has {} columns of distances, but {} has {} reference items; give it a column for each", file,
                     columns, references.file, references.distances.rows());
}

Matrix reference_columns(const Table& table, const SquareDistances& references, const config::Data& options) {
  std::vector<std::optional<Index>> other{table.id_column(), table.label_column()};
  for (const std::string& name : options.ignore_columns) other.push_back(table.find(name));
  std::vector<Index> columns;
  std::vector<std::string> names;
  for (Index column = 0; column < table.columns(); ++column)
    if (!table.name(column).empty() && std::ranges::count(other, std::optional(column)) == 0) {
      columns.push_back(column);
      names.push_back(table.name(column));
    }

  std::vector<Index> places = places_of(references.names, names);
  if (std::ssize(places) == references.distances.rows()) {
    for (Index& place : places) place = columns[place];
    columns = std::move(places);
  } else if (!only_count(references.names) && !only_count(names)) {
    throw InputError("{} has no column of its own for the reference item {} of {}; add the rows' distances to it",
                     table.file_name(), quote(references.names[places.size()]), references.file);
  }
  require_width(table.file_name(), std::ssize(columns), references);
  for (const Index column : columns) table.require_numbers(column);
  return table.numbers()(Eigen::all, columns);
}

Matrix read_to_references(const SiteData& data, const std::string& file, const SquareDistances& references,
                          const config::Data& options) {
  Matrix distances(data.rows(), references.distances.rows());
  if (data.table()) {
    distances = reference_columns(*data.table(), references, options);
  } else {
    require_width(file, data.array()->columns(), references);
    data.array()->read(0, distances);
  }
  const float slack = 1e-3F * references.distances.maxCoeff();
  for (Index row = 0; row < distances.rows(); ++row)
    for (Index item = 0; item < distances.cols(); ++item)
      if (!(distances(row, item) >= -slack))
        throw InputError("{}: the distance to reference item {} is {}; correct it",
                         data.table() ? data.table()->place(row) : fmt::format("{}, row {}", file, row + 1),
                         references.names.empty() ? std::to_string(item + 1) : quote(references.names[item]),
                         std::isnan(distances(row, item)) ? "missing" : "negative");
  return distances;
}

Matrix in_order_of_rows(SquareDistances own, const SiteData& data, const std::string& file) {
  if (own.distances.rows() != data.rows())
    throw InputError("{} has {} items, but {} has {} rows; give the distances between exactly those rows", own.file,
                     own.distances.rows(), file, data.rows());
  if (!data.table() || !data.table()->id_column()) return std::move(own.distances);
  std::vector<std::string> ids(data.rows());
  for (Index row = 0; row < data.rows(); ++row) ids[row] = data.id(row);
  if (ids == own.names) return std::move(own.distances);
  const std::vector<Index> places = places_of(ids, own.names);
  if (places.size() == ids.size()) return own.distances(places, places);
  if (!only_count(own.names))
    throw InputError("{} has no item of its own for the id {} of {}; name its items by those ids, or not at all",
                     own.file, quote(ids[places.size()]), file);
  return std::move(own.distances);
}

std::uint64_t checksum_of(const Matrix& matrix, std::uint64_t seed) {
  return checksum({reinterpret_cast<const std::uint8_t*>(matrix.data()), matrix.size() * sizeof(float)}, seed);
}

}  // namespace

SiteDistances::SiteDistances(const SiteData& data, const config::Client& client, const config::Cluster& cluster)
    : references(read_square_distances(cluster.completion.references, cluster.data)) {
  if (references.distances.rows() > max_references)
    throw InputError("{} has more than {} reference items, which is the limit; keep a few hundred of them",
                     references.file, max_references);
  if (references.distances.isZero(0))
    throw InputError("{} has no two reference items that differ; add some", references.file);
  to_references = read_to_references(data, client.data.string(), references, cluster.data);
  if (cluster.completion.method == config::CompletionMethod::descent)
    own = in_order_of_rows(read_square_distances(client.distances, cluster.data), data, client.data.string());
}

std::uint64_t SiteDistances::fingerprint(std::uint64_t seed) const {
  return checksum_of(own, checksum_of(to_references, checksum_of(references.distances, seed)));
}

}  // namespace labelmesh::io
