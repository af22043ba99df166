#include "math/release/column_statistics.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "math/kernels/release.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// The k largest values of each column so far, as a heap with the least of them first.
class Largest {
 public:
  Largest(Index columns, Index k) : heaps_(Matrix::Constant(columns, k, -INFINITY)) {}

  float threshold(Index column) const { return heaps_(column, 0); }

  void offer(Index column, float value) {
    if (!(value > threshold(column))) return;
    const std::span heap(&heaps_(column, 0), heaps_.cols());
    std::pop_heap(heap.begin(), heap.end(), std::greater());
    heap.back() = value;
    std::push_heap(heap.begin(), heap.end(), std::greater());
  }

  void merge(const Largest& other) {
    for (Index column = 0; column < heaps_.rows(); ++column)
      for (const float value : other.heaps_.row(column)) offer(column, value);
  }

  /// In rising order.
  std::vector<double> of(Index column) const {
    std::vector<double> values(heaps_.row(column).begin(), heaps_.row(column).end());
    std::erase(values, -INFINITY);
    std::sort(values.begin(), values.end());
    return values;
  }

 private:
  Matrix heaps_;
};

/// Caps the largest values at their mean, corrects the sums for that, and returns the cap.
double cap_largest(const std::vector<double>& largest, double& sum, double& squares) {
  const double cap = std::accumulate(largest.begin(), largest.end(), 0.0) / double(largest.size());
  for (const double value : largest)
    if (value > cap) {
      sum += cap - value;
      squares += cap * cap - value * value;
    }
  return cap;
}

ColumnStatistics statistics_of(double count, double sum, double squares, const std::vector<double>& largest,
                               const std::vector<double>& negated_smallest) {
  if (count == 0) return {};
  const auto deviation = [&] { return std::sqrt(std::max(0.0, squares / count - sum * sum / count / count)); };
  ColumnStatistics column{.count = Index(count),
                          .kth_lowest = -negated_smallest.front(),
                          .kth_highest = largest.front(),
                          .uncapped_deviation = deviation()};
  column.high = cap_largest(largest, sum, squares);
  column.low = std::min(column.high, -cap_largest(negated_smallest, sum = -sum, squares));
  column.mean = -sum / count;
  // The sums' rounding must not pass for spread.
  column.deviation = std::min(deviation(), (column.high - column.low) / 2);
  if (largest.back() == -negated_smallest.back()) column.uncapped_deviation = 0;
  return column;
}

}  // namespace

std::vector<ColumnStatistics> column_statistics(const Features& subjects, Index k) {
  const Index columns = subjects.columns();
  Largest largest(columns, k);
  Largest smallest(columns, k);
  std::mutex merging;
  const auto part = [&](Index first, Index count) {
    MatrixD sums = MatrixD::Zero(column_sums, columns);
    Largest high(columns, k);
    Largest low(columns, k);
    Matrix block(4 * described_rows, columns);
    Vector least(columns);
    Vector most(columns);
    for (Index i = first; i < first + count; i += block.rows()) {
      auto rows = block.topRows(std::min(block.rows(), first + count - i));
      subjects.read(i, rows);
      block.bottomRows(block.rows() - rows.rows()).setConstant(NAN);
      describe_columns(block, sums, least, most);
      // After the first blocks, few hold an extreme.
      for (Index j = 0; j < columns; ++j)
        if (most[j] > high.threshold(j) || -least[j] > low.threshold(j))
          for (const float cell : rows.col(j)) {
            high.offer(j, cell);
            low.offer(j, -cell);
          }
    }
    const std::scoped_lock lock(merging);
    largest.merge(high);
    smallest.merge(low);
    return sums;
  };
  const MatrixD sums = parallel_sum(subjects.rows(), std::max<Index>(8192, subjects.rows() / 16), part);
  std::vector<ColumnStatistics> all(columns);
  for (Index j = 0; j < columns; ++j)
    all[j] = statistics_of(sums(cell_count, j), sums(cell_sum, j), sums(square_sum, j), largest.of(j), smallest.of(j));
  return all;
}

}  // namespace labelmesh::math
