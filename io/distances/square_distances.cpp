#include "io/data/array.hpp"
#include "io/data/table.hpp"
#include "io/data/text.hpp"
#include "io/distances/distance_files.hpp"

namespace labelmesh::io {
namespace {

SquareDistances square_in_array(const Array& array) {
  array.require_numbers();
  SquareDistances square{.distances = Matrix(array.rows(), array.columns())};
  array.read(0, square.distances);
  return square;
}

/// Spreadsheets, R and pandas may put the items' names above the matrix, to its left, or both. Names that are numbers
/// look like distances, so the shape must tell them apart.
SquareDistances square_in_table(const Table& table) {
  const Index columns = table.used_columns();
  const bool has_header = !table.layout().header.empty();
  const bool blank_corner = table.words(0).empty() && columns > 1 && table.cell(0, 0).raw.empty() && table.rows() > 1 &&
                            table.numbers()(1, 1) == 0;
  const Index top = !has_header && (table.rows() == columns + 1 || blank_corner) ? 1 : 0;
  const Index rows = table.rows() - top;
  const Index left = columns == rows + 1 || table.name(0).empty() || table.id_column() == 0 ||
                     std::ssize(table.words(0)) == table.rows();

  SquareDistances square{.distances = table.numbers().block(top, left, rows, columns - left)};
  for (Index column = left; column < columns; ++column) {
    table.require_numbers(column);
    if (has_header || top > 0) square.names.push_back(has_header ? table.name(column) : table.cell(0, column).text());
  }
  if (left == 0 || rows != columns - 1) return square;

  std::vector<std::string> row_names(rows);
  for (Index row = 0; row < rows; ++row) row_names[row] = table.cell(top + row, 0).text();
  if (row_names != square.names && std::ranges::is_permutation(row_names, square.names))
    throw InputError("{} lists its rows and its columns in different orders; sort both alike", table.file_name());
  // R names rows 1, 2 and so on, and pandas 0, 1, whatever the columns are called.
  if (square.names.empty() ||
      !(row_names.back() == std::to_string(rows) || row_names.back() == std::to_string(rows - 1)))
    square.names = std::move(row_names);
  return square;
}

void check_and_mirror(SquareDistances& square) {
  Matrix& distances = square.distances;
  // Distances that were computed in floats, or rounded for print, are off by about this much.
  const float slack = 1e-3F * distances.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>();
  const auto item = [&](Index i) {
    return square.names.empty() ? fmt::format("item {}", i + 1) : quote(square.names[i]);
  };
  for (Index i = 0; i < distances.rows(); ++i) {
    if (std::abs(distances(i, i)) > slack)
      throw InputError(
          "{}: the distance from {} to itself is {}, not 0; if these are similarities, turn them into distances",
          square.file, item(i), distances(i, i));
    distances(i, i) = 0;
  }
  const auto settle = [&](Index i, Index j) {
    const float a = std::isnan(distances(i, j)) ? distances(j, i) : distances(i, j);
    const float b = std::isnan(distances(j, i)) ? a : distances(j, i);
    if (std::isnan(a))
      throw InputError("{}: the distance between {} and {} is missing; fill it in", square.file, item(j), item(i));
    if (std::min(a, b) < -slack)
      throw InputError("{}: the distance between {} and {} is negative; correct it", square.file, item(j), item(i));
    if (std::abs(a - b) > slack)
      throw InputError(
          "{}: the distance from {} to {} is {}, but back it is {}; use one value for both, such as their mean",
          square.file, item(i), item(j), a, b);
    distances(i, j) = distances(j, i) = std::max(0.0F, a / 2 + b / 2);
  };
  // In strips, so that the mirrored cells stay in the cache.
  constexpr Index strip = 32;
  for (Index first = 0; first < distances.rows(); first += strip)
    for (Index i = first; i < distances.rows(); ++i)
      for (Index j = first; j < std::min(i, first + strip); ++j) settle(i, j);
}

}  // namespace

SquareDistances read_square_distances(const std::filesystem::path& file, const config::Data& options) try {
  const InputFile input(file);
  SquareDistances square;
  if (Array::recognises(input))
    square = square_in_array(Array(input));
  else
    square = square_in_table(
        Table(input, {.decimal_mark = options.decimal_mark, .encoding = options.encoding, .as_typed = true}));
  square.file = file.string();
  if (square.distances.rows() != square.distances.cols())
    throw InputError("{} has {} rows and {} columns of distances; it needs a row and a column for each item",
                     square.file, square.distances.rows(), square.distances.cols());
  check_and_mirror(square);
  return square;
} catch (const std::bad_alloc&) {
  refuse_for_memory(file.string());
}

}  // namespace labelmesh::io
