#include "io/data/strays.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "io/data/number.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

/// Fewer values show no range to stand apart from.
constexpr std::size_t fewest_values = 10;
constexpr double wild_gap = 20;

std::vector<float> numbers_of(const std::vector<std::string>& texts) {
  std::vector<float> numbers;
  for (const std::string& text : texts)
    if (const auto number = plain_number(text)) numbers.push_back(float(*number));
  return numbers;
}

bool could_be_a_code(double number) {
  return looks_like_a_code(number) || (number < 0 && number == std::floor(number));
}

/// `values` rise, and are negated if `sign` is -1. Returns how many of the lowest are codes.
std::size_t codes_at_start(std::span<const double> values, double sign, std::span<const float> real) {
  std::size_t found = 0;
  bool all_typical = true;
  // Surveys tell "refused" from "not asked" by neighbouring codes.
  for (std::size_t end = 0, different = 0; different < 4 && end < values.size(); ++different) {
    const double code = sign * values[end];
    const std::size_t first = std::exchange(end, std::ranges::upper_bound(values, values[end]) - values.begin());
    const auto rest = values.subspan(end);
    const bool typical = looks_like_a_code(code);
    all_typical &= typical;
    if (!could_be_a_code(code) || (!typical && (end - first < 3 || sign < 0)) ||
        std::ranges::count(real, float(code)) > 0 || rest.size() < fewest_values || rest.front() == rest.back())
      break;
    const double gap = rest.front() - values[end - 1];
    const double range = rest[rest.size() - 1 - rest.size() / 50] - rest.front();
    const double tail = rest[rest.size() / 4] - rest.front();
    // Amounts that are mostly 0 have a long tail of their own.
    const bool is_sparse = rest[rest.size() / 2] == rest.back();
    const double least_gap = range * (!all_typical ? 3 : is_sparse ? 5 : 1);
    // Beside codes such as 0 and 1, -1 is a code like them.
    const bool against_the_sign = sign > 0 && code < 0 && rest.front() >= 0 && gap > 3 && gap > tail / 2;
    if (against_the_sign || (gap > 3 && gap > least_gap && gap > 2 * tail && range > 0)) found = end;
  }
  return found;
}

/// The bound below which the lowest of these rising values are drawn in.
double lower_fence(std::span<const double> values) {
  const std::size_t few = std::max<std::size_t>(values.size() / 100, std::min<std::size_t>(4, values.size() / 20));
  const double top = values[values.size() - 1 - few];
  for (std::size_t strays = few; strays > 0; --strays)
    if (const double range = top - values[strays]; range > 0 && values[strays] - values[strays - 1] > wild_gap * range)
      return values[strays] - 3 * range;
  return -INFINITY;
}

/// Whether a column with these extremes, and this sample of rising values, is worth sorting whole.
bool is_suspect(float least, float most, std::span<const float> sample) {
  if (!(least < most)) return false;
  if (could_be_a_code(least) || looks_like_a_code(most) || sample.empty()) return true;
  const float range = sample[sample.size() - 1 - sample.size() / 10] - sample[sample.size() / 10];
  return most - least > wild_gap * range;
}

}  // namespace

float Strays::mended(float cell) const {
  return std::ranges::count(codes, cell) > 0 ? NAN : cell < low ? low : cell > high ? high : cell;
}

std::vector<std::string> describe(const Strays& strays, const std::string& column) {
  std::vector<std::string> lines;
  if (!strays.codes.empty())
    lines.push_back(
        fmt::format("column {}: {} counts as missing; if that is a real value, list it in real_values under [data]",
                    quote(column), fmt::join(strays.codes, " and ")));
  if (std::isfinite(strays.low) || std::isfinite(strays.high))
    lines.push_back(
        fmt::format("column {}: a few cells lie very far from all others, and are drawn in", quote(column)));
  return lines;
}

bool looks_like_a_code(double number) {
  const double size = std::abs(number);
  for (double nines = 99; nines < 1e10; nines = 10 * nines + 9)
    for (const double code : {nines, nines - 1, nines - 2, nines / 9 * 8, nines / 9 * 7, nines + 0.9, nines + 0.99})
      if (float(size) == float(code)) return true;
  return number == -9;
}

Strays strays_among(std::vector<float> values, const config::Data& options) {
  Strays strays{.codes = numbers_of(options.missing_codes)};
  std::erase_if(strays.codes, [&](float code) { return std::erase(values, code) == 0; });
  const std::vector<float> real = numbers_of(options.real_values);
  std::vector<double> rising(values.begin(), values.end());
  std::ranges::sort(rising);
  const auto turn = [&] {
    std::ranges::reverse(rising);
    for (double& value : rising) value = -value;
  };
  for (const double sign : {1, -1, 1}) {
    const auto end = rising.begin() + std::ptrdiff_t(codes_at_start(rising, sign, real));
    for (auto code = rising.begin(); code != end; code = std::upper_bound(code, end, *code))
      strays.codes.push_back(float(sign * *code));
    rising.erase(rising.begin(), end);
    turn();
  }
  if (rising.size() < 2 * fewest_values) return strays;
  strays.high = -float(lower_fence(rising));
  turn();
  strays.low = float(lower_fence(rising));
  return strays;
}

std::vector<Strays> find_strays(const math::Features& rows, const config::Data& options) {
  const Index step = 1 + 8192 / rows.columns();
  const auto for_each_block = [&](auto&& use) {
    Matrix block(step, rows.columns());
    for (Index first = 0; first < rows.rows(); first += step) {
      auto some = block.topRows(std::min(step, rows.rows() - first));
      rows.read(first, some);
      use(some);
    }
  };
  Vector least = Vector::Constant(rows.columns(), INFINITY);
  Vector most = -least;
  for_each_block([&](const auto& block) {
    for (const auto row : block.rowwise())
      for (Index j = 0; j < row.size(); ++j) {
        least[j] = row[j] < least[j] ? row[j] : least[j];
        most[j] = row[j] > most[j] ? row[j] : most[j];
      }
  });
  std::vector<RowId> spaced(std::min<Index>(rows.rows(), 64));
  for (std::size_t i = 0; i < spaced.size(); ++i) spaced[i] = i * rows.rows() / spaced.size();
  const Matrix sample = math::read_rows(rows, spaced);
  // Rarely lit pixels are mostly 0, so a column is also set beside the range that is usual among all.
  std::vector<float> ranges(most.begin(), most.end());
  for (Index j = 0; j < rows.columns(); ++j) ranges[j] = std::max(0.F, most[j] - least[j]);
  std::ranges::nth_element(ranges, ranges.begin() + std::ssize(ranges) / 2);
  const float harmless_range = rows.columns() > 256 ? 2 * ranges[ranges.size() / 2] : 0;

  std::vector<Index> suspects;
  for (Index j = 0; j < rows.columns(); ++j) {
    std::vector<float> some;
    std::ranges::copy_if(sample.col(j), std::back_inserter(some), [](float cell) { return !std::isnan(cell); });
    std::ranges::sort(some);
    if (!options.missing_codes.empty() || (most[j] - least[j] > harmless_range && is_suspect(least[j], most[j], some)))
      suspects.push_back(j);
  }
  if (suspects.empty()) return {};
  std::vector<std::vector<float>> values(suspects.size());
  for_each_block([&](const auto& block) {
    for (std::size_t i = 0; i < suspects.size(); ++i)
      std::ranges::copy_if(block.col(suspects[i]), std::back_inserter(values[i]),
                           [](float cell) { return !std::isnan(cell); });
  });
  std::vector<Strays> all;
  for (std::size_t i = 0; i < suspects.size(); ++i)
    if (Strays strays = strays_among(std::move(values[i]), options);
        !strays.codes.empty() || std::isfinite(strays.low) || std::isfinite(strays.high))
      all.emplace_back(std::move(strays)).column = suspects[i];
  return all;
}

double choose_origin(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  // Single precision holds whole numbers of this size, and some decimals.
  if (values.size() < 2 || std::abs(values[values.size() / 2]) < 1e4) return 0;
  std::ranges::sort(values);
  const double middle = values[values.size() / 2];
  const double range = values[values.size() - 1 - values.size() / 10] - values[values.size() / 10];
  if (!(range > 0) || std::abs(middle) < 1e5 * range) return 0;
  // A coarse step keeps the origin the same as rows come and go.
  const double step = std::pow(1000.0, std::ceil(std::log10(10 * range) / 3));
  return std::round(middle / step) * step;
}

}  // namespace labelmesh::io
