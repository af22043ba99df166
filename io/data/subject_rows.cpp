#include "io/data/subject_rows.hpp"

#include <unordered_map>

#include "io/data/column_survey.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

class FilledRows final : public math::Features {
 public:
  explicit FilledRows(const Features& source) : cells(source.rows(), source.columns()) { source.read(0, cells); }
  Index rows() const override { return cells.rows(); }
  Index columns() const override { return cells.cols(); }
  void read(Index first, MatrixSpan out) const override { out = cells.middleRows(first, out.rows()); }

  Matrix cells;
};

/// For a column's features: the rows that have none of them take the mean of those that do.
void fill_gaps(MatrixSpan cells, std::span<const Index> rows, bool are_categories) {
  const auto is_gap = [&](Index row) {
    return std::isnan(cells(row, 0)) || (are_categories && cells.row(row).isZero(0));
  };
  const auto gaps = std::ranges::count_if(rows, is_gap);
  if (gaps == 0 || gaps == std::ssize(rows)) return;
  Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(cells.cols());
  for (const Index row : rows)
    if (!is_gap(row)) mean += cells.row(row) / float(std::ssize(rows) - gaps);
  for (const Index row : rows)
    if (is_gap(row)) cells.row(row) = mean;
}

}  // namespace

std::unique_ptr<math::Features> rows_with_their_subjects(const SiteData& data, const Schema& schema) {
  auto features = data.features(schema);
  const auto column = data.table() ? subject_column(*data.table(), data.options()) : std::nullopt;
  if (!column) return features;
  std::unordered_map<std::string, std::vector<Index>> subjects;
  for (Index row = 0; row < data.rows(); ++row)
    if (const Cell cell = data.table()->cell(row, *column); !is_missing(cell.raw))
      subjects[value_key(cell.text())].push_back(row);
  std::erase_if(subjects, [](const auto& subject) { return subject.second.size() < 2; });
  if (subjects.empty()) return features;

  auto filled = std::make_unique<FilledRows>(*features);
  Index first = 0;
  for (const SchemaColumn& each : schema.columns) {
    for (const auto& [name, rows] : subjects)
      fill_gaps(filled->cells.middleCols(first, each.width()), rows, !each.categories.empty());
    first += each.width();
  }
  return filled;
}

}  // namespace labelmesh::io
