#include "tools/review/row_display.hpp"

#include "io/data/array.hpp"
#include "io/data/table.hpp"
#include "math/parallel.hpp"

namespace labelmesh::tools {
namespace {

constexpr Index most_shown_columns = 200;
constexpr Index rows_for_scaling = 1000;

}  // namespace

RowDisplay::RowDisplay(const io::SiteData& data) : data_(data), columns_(data, {}, data.options()) {
  const io::Table* table = data.table();
  for (Index j = 0; j < (table ? table->used_columns() : columns_.count()); ++j) {
    if (table && (j == table->label_column() || j == table->id_column() || table->is_derived(j))) continue;
    if (std::ssize(shown_) == most_shown_columns) {
      ++hidden_;
      continue;
    }
    shown_.push_back(j);
    headings_.push_back(table ? table->name(j) : columns_.list[j].name);
  }
  if (!columns_.rows) return;
  std::vector<RowId> some(std::min(rows_for_scaling, data.rows()));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = i * data.rows() / some.size();
  const Matrix sample = math::read_rows(*columns_.rows, some);
  pictures_ = PictureLayout::of(sample, data.array() ? data.array()->shape() : std::vector<Index>());
  try {
    scaling_ = math::choose_scaling(math::column_totals(sample, columns_.scaling), columns_.scaling);
  } catch (const std::exception&) {
    // No column varies, so no row is more alike than another.
  }
}

std::vector<std::string> RowDisplay::cells(RowId row) const {
  const Matrix numbers = data_.table() ? Matrix() : math::read_rows(*columns_.rows, {&row, 1});
  std::vector<std::string> texts(shown_.size());
  std::ranges::transform(shown_, texts.begin(), [&](Index j) {
    if (data_.table()) return data_.table()->cell(row, j).text();
    if (std::isnan(numbers(j))) return std::string();
    return columns_.origins.empty() || columns_.origins[j] == 0
               ? fmt::to_string(numbers(j))
               : fmt::format("{:.15g}", columns_.origins[j] + numbers(j));
  });
  return texts;
}

std::string RowDisplay::pixels(RowId row) const {
  return pictures_->pixels(math::read_rows(*columns_.rows, {&row, 1}));
}

std::vector<RowId> RowDisplay::similar(RowId row, Index count) const {
  if (scaling_.centre.size() == 0) return {};
  const auto scaled = [&](std::span<const RowId> rows) {
    Matrix cells = math::read_rows(*columns_.rows, rows);
    scaling_.apply(cells);
    return cells;
  };
  const Matrix own = scaled({&row, 1});
  std::vector<RowId> labelled = data_.labels().rows;
  std::erase(labelled, row);
  std::vector<std::pair<float, RowId>> distances(labelled.size());
  math::parallel_for(std::ssize(labelled), 256, [&](Index first, Index size) {
    const Matrix others = scaled(std::span(labelled).subspan(first, size));
    for (Index i = 0; i < size; ++i)
      distances[first + i] = {std::fmin((others.row(i) - own).squaredNorm(), 1e30F), labelled[first + i]};
  });
  labelled.resize(std::min(count, std::ssize(labelled)));
  std::ranges::partial_sort(distances, distances.begin() + std::ssize(labelled));
  for (std::size_t i = 0; i < labelled.size(); ++i) labelled[i] = distances[i].second;
  return labelled;
}

}  // namespace labelmesh::tools
