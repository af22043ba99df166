#include "io/answers/last_results.hpp"

#include <algorithm>

#include "io/checkpoints.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

/// Stands for the order of the fields, so that a file of another layout is ignored.
constexpr std::uint64_t results_layout = 1;

bool is_consistent(const LastResults& results) {
  const SiteResult& rows = results.rows;
  const std::size_t count = results.row_keys.size();
  const Index classes = rows.values.empty() ? std::ssize(rows.class_names) : 1;
  return rows.classes.size() == count && rows.confidence.size() == count && rows.margins.size() == rows.values.size() &&
         (rows.values.empty() || rows.values.size() == count) &&
         std::ranges::all_of(rows.classes, [&](std::int32_t each) { return each < classes; }) &&
         std::ranges::all_of(rows.review,
                             [&](const ReviewItem& item) {
                               return item.row < count && item.suggested < std::ssize(rows.class_names);
                             }) &&
         std::ranges::all_of(results.changes, [&](const LastResults::Change& change) { return change.row < count; });
}

/// Pairs of rows, now and then, with the same key. Rows that share one are paired in their order.
std::vector<std::pair<RowId, RowId>> pair_rows(const std::vector<std::uint64_t>& now,
                                               const std::vector<std::uint64_t>& then) {
  std::vector<std::pair<RowId, RowId>> pairs;
  if (now == then) {
    for (RowId row = 0; row < now.size(); ++row) pairs.emplace_back(row, row);
    return pairs;
  }
  const auto sorted = [](const std::vector<std::uint64_t>& keys) {
    std::vector<std::pair<std::uint64_t, RowId>> rows;
    rows.reserve(keys.size());
    for (const std::uint64_t key : keys) rows.emplace_back(key, rows.size());
    std::ranges::sort(rows);
    return rows;
  };
  const auto earlier = sorted(then);
  auto other = earlier.begin();
  for (const auto& [key, row] : sorted(now)) {
    while (other != earlier.end() && other->first < key) ++other;
    if (other != earlier.end() && other->first == key) pairs.emplace_back(row, other++->second);
  }
  return pairs;
}

}  // namespace

std::optional<LastResults> LastResults::load(const std::filesystem::path& folder) {
  auto results = Checkpoints(folder, results_layout).load<LastResults>(file_name);
  return results && is_consistent(*results) ? std::move(results) : std::nullopt;
}

void LastResults::save(const std::filesystem::path& folder) const {
  Checkpoints(folder, results_layout).save(file_name, *this);
}

void LastResults::compare_with(const LastResults& earlier, const SiteLabels& given) {
  const SiteResult& old = earlier.rows;
  const auto pairs = pair_rows(row_keys, earlier.row_keys);
  if (pairs.empty() || old.values.empty() != rows.values.empty()) return;
  std::vector<std::string> keys(rows.class_names.size());
  std::ranges::transform(rows.class_names, keys.begin(), value_key);
  std::vector<Index> class_today(old.class_names.size());
  std::ranges::transform(old.class_names, class_today.begin(), [&](const std::string& name) {
    return std::ranges::find(keys, value_key(name)) - keys.begin();
  });

  std::vector<std::pair<RowId, RowId>> moved;
  std::ranges::copy_if(pairs, std::back_inserter(moved), [&](const auto& pair) {
    const auto [row, then] = pair;
    const bool differs = rows.classes[row] < 0 || old.classes[then] < 0
                             ? (rows.classes[row] < 0) != (old.classes[then] < 0)
                         : rows.values.empty() ? class_today[old.classes[then]] != rows.classes[row]
                                               : 2 * std::abs(rows.values[row] - old.values[then]) > rows.margins[row];
    return differs && !given.of_row(row);
  });
  changed = std::ssize(moved);
  const auto end = moved.begin() + std::min(moved.size(), changes_kept);
  std::ranges::partial_sort(moved, end, std::greater(), [&](const auto& pair) { return rows.confidence[pair.first]; });
  for (const auto& [row, then] : std::span(moved.begin(), end)) changes.push_back({row, found_label(old, then)});
}

std::uint64_t fingerprint_of(const SiteLabels& labels) { return checksum(pack(labels)); }

}  // namespace labelmesh::io
