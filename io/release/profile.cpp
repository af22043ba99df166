#include "io/release/profile.hpp"

#include "math/completion/anchors.hpp"
#include "math/release/column_statistics.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {

Matrix column_figures(const math::Features& rows, const VectorD& deviations) {
  Matrix figures = Matrix::Constant(figure_count, rows.columns(), NAN);
  if (rows.rows() == 0) return figures;
  // Of wide data, a sample tells enough.
  const bool whole = rows.columns() <= 256;
  const Matrix sample = whole ? Matrix() : math::sample_rows(rows, std::min(1.0, 400 / double(rows.rows())), 1);
  // A row's own extreme is not to be shown, so those of rows are capped as in a release.
  const Index capped = deviations.size() > 0 ? 1 : std::clamp<Index>(rows.rows() / 10, 1, 5);
  const auto statistics =
      whole ? math::column_statistics(rows, capped) : math::column_statistics(math::HeldRows(sample), capped);
  for (Index j = 0; j < rows.columns(); ++j) {
    const math::ColumnStatistics& column = statistics[j];
    if (column.count == 0) continue;
    figures(mean_figure, j) = float(column.mean);
    figures(deviation_figure, j) = float(std::max(column.deviation, deviations.size() > 0 ? deviations[j] : 0));
    figures(low_figure, j) = float(column.low);
    figures(high_figure, j) = float(column.high);
  }
  return figures;
}

Spread Spread::of(const Matrix& figures, Index column, double origin, double subjects) {
  if (column >= figures.cols() || figures.rows() != figure_count) return {};
  const auto of_column = figures.col(column);
  return {of_column[mean_figure] + origin, of_column[deviation_figure], of_column[low_figure] + origin,
          of_column[high_figure] + origin, subjects};
}

Spread& Spread::operator+=(const Spread& other) {
  if (!is_known() || !other.is_known()) return *this = is_known() ? *this : other;
  const double share = other.subjects / (subjects + other.subjects);
  const double gap = other.mean - mean;
  const double variance =
      std::lerp(deviation * deviation, other.deviation * other.deviation, share) + share * (1 - share) * gap * gap;
  return *this = {mean + share * gap, std::sqrt(variance), std::min(low, other.low), std::max(high, other.high),
                  subjects + other.subjects};
}

double separation(const Spread& a, const Spread& b) {
  return a.mean == b.mean ? 0 : std::abs(a.mean - b.mean) / std::max(a.deviation, b.deviation);
}

}  // namespace labelmesh::io
