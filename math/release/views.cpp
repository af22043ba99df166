#include "math/release/views.hpp"

#include "math/kernels/release.hpp"
#include "math/scaling.hpp"

namespace labelmesh::math {

void SubjectMeans::prefetch(Index subject) const {
  if (subject < rows() && subjects_.size(subject) > 0) rows_.prefetch(subjects_[subject].front());
}

void SubjectMeans::read(Index first, MatrixSpan out) const {
  for (Index i = 0; i < out.rows(); ++i) {
    if (out.rows() > 1) prefetch(first + i + 2);
    const auto rows = subjects_[first + i];
    const auto mean = out.middleRows(i, 1);
    if (rows.size() == 1) {
      rows_.read(rows.front(), mean);
      continue;
    }
    std::vector<double> sums(columns());
    std::vector<double> counts(columns());
    for (const RowId row : rows) {
      rows_.read(row, mean);
      for (Index j = 0; j < out.cols(); ++j)
        if (!std::isnan(out(i, j))) {
          sums[j] += out(i, j);
          ++counts[j];
        }
    }
    for (Index j = 0; j < out.cols(); ++j) out(i, j) = counts[j] > 0 ? float(sums[j] / counts[j]) : NAN;
  }
}

ChosenColumns::ChosenColumns(const Features& source, std::vector<Choice> choices)
    : source_(source), choices_(std::move(choices)), unchanged_(std::ssize(choices_) == source.columns()) {
  for (Index j = 0; j < std::ssize(choices_); ++j)
    unchanged_ &= choices_[j].column == j && choices_[j].gain == 1 && choices_[j].offset == 0;
}

void ChosenColumns::read(Index first, MatrixSpan out) const {
  if (unchanged_) return source_.read(first, out);
  Matrix all(std::min<Index>(out.rows(), 32), source_.columns());
  for (Index i = 0; i < out.rows(); ++i) {
    const Index place = i % all.rows();
    if (place == 0) source_.read(first + i, all.topRows(std::min(all.rows(), out.rows() - i)));
    for (Index j = 0; j < out.cols(); ++j) {
      const auto& [column, filler, gain, offset] = choices_[j];
      out(i, j) = column < 0                 ? filler
                  : gain == 1 && offset == 0 ? all(place, column)
                                             : float((all(place, column) - offset) / gain);
    }
  }
}

void UnitRows::read(Index first, MatrixSpan out) const {
  source_.read(first, out);
  if (wanted_) to_unit_length(out);
}

void CappedRows::read(Index first, MatrixSpan out) const {
  source_.read(first, out);
  cap_cells(out, low_, high_);
}

}  // namespace labelmesh::math
