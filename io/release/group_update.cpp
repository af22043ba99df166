#include "io/release/group_update.hpp"

#include <algorithm>
#include <unordered_map>

#include "io/data/text.hpp"
#include "io/release/batches.hpp"
#include "io/release/column_changes.hpp"

namespace labelmesh::io {
namespace {

void begin_store(StoredGroups& store, SiteColumns& columns) {
  store = {.is_table = columns.survey.is_table, .unit_length = columns.scaling.cosine};
  store.add_columns(columns.list);
  for (GroupColumn& column : store.columns) column.identifies = true;
  for (Index j = 0; j < columns.count(); ++j) columns.stored[j] = j;
}

/// A row is looked for as it was last seen, so that small edits do not add up to a stranger.
void note_keys(StoredGroups& store, std::span<const RowId> row_of_stored, const RowKeys& today) {
  for (std::size_t stored = 0; stored < store.rows.size(); ++stored) {
    if (row_of_stored[stored] == no_row) continue;
    const RowKey former = std::exchange(store.rows[stored].key, today.keys[row_of_stored[stored]]);
    if (former.subject != store.rows[stored].key.subject && former.subject != 0)
      store.former_subjects.push_back(former.subject);
  }
  std::ranges::sort(store.former_subjects);
  auto& former = store.former_subjects;
  former.erase(std::unique(former.begin(), former.end()), former.end());
}

std::vector<RowId> subject_rows(const StoredGroups& store, std::span<const RowId> row_of_stored, const RowKeys& today) {
  std::vector<RowId> firsts(today.keys.size(), no_row);
  RowId first = 0;
  for (RowId stored = 0; stored < store.rows.size(); ++stored) {
    if (store.rows[stored].begins_subject) first = stored;
    if (row_of_stored[stored] != no_row) firsts[row_of_stored[stored]] = first;
  }
  // The later rows of a subject.
  std::unordered_map<std::uint64_t, RowId> by_subject;
  for (RowId row = 0; row < firsts.size(); ++row)
    if (firsts[row] == no_row && today.keys[row].subject != 0) by_subject.emplace(today.keys[row].subject, no_row);
  if (by_subject.empty()) return firsts;
  for (RowId row = 0; row < firsts.size(); ++row)
    if (const auto found = by_subject.find(today.keys[row].subject); found != by_subject.end())
      found->second = std::min(found->second, firsts[row]);
  for (RowId row = 0; row < firsts.size(); ++row)
    if (firsts[row] == no_row && today.keys[row].subject != 0) firsts[row] = by_subject[today.keys[row].subject];
  return firsts;
}

std::string upheaval_in(const StoredGroups& store, const Recognition& known, Index groups_before,
                        const ColumnChanges& changes, Index least) {
  Index still_here = 0;
  for (std::size_t stored = 0; stored < store.rows.size(); ++stored)
    still_here += store.rows[stored].begins_subject && known.row_of_stored[stored] != no_row;
  const Index newcomers = known.newcomers.count();
  if (newcomers > still_here && newcomers >= math::least_subjects_for_statistics)
    return fmt::format("{} of its {} subjects seem new", newcomers, newcomers + still_here);
  if (const Index lost = groups_before - store.released_groups();
      2 * lost > groups_before && (lost > 2 || newcomers >= least))
    return fmt::format("{} of its {} groups would be withdrawn, as members have gone or changed", lost, groups_before);
  if (!changes.most_withdrawn.empty())
    return fmt::format("most means of column {} would be withdrawn, as its values have changed",
                       quote(changes.most_withdrawn));
  return "";
}

}  // namespace

GroupUpdate update_groups(StoredGroups& store, const SiteData& data, const config::Data& options, Index least) {
  GroupUpdate update{SiteColumns(data, store, options)};
  SiteColumns& columns = update.columns;
  const bool is_first = store.groups.empty();
  if (is_first) begin_store(store, columns);
  if (columns.list.empty()) {
    update.row_of_stored.assign(store.rows.size(), no_row);
    update.subject_row.assign(data.rows(), no_row);
    return update;
  }

  RowKeys today(data, *columns.identifying(store), options);
  Recognition known = recognise_rows(store, today);
  if (!is_first) {
    const Index groups_before = store.released_groups();
    withdraw_broken_groups(store, known.row_of_stored, today);
    const bool other_columns = !columns.unknown().empty();
    const ColumnChanges changes = follow_columns(store, columns, Members(store, known.row_of_stored), least);
    update.upheaval = upheaval_in(store, known, groups_before, changes, least);
    if (other_columns || changes.rescaled) today = RowKeys(data, *columns.identifying(store), options);
    note_keys(store, known.row_of_stored, today);
  }
  group_newcomers(store, columns, today, known, least);
  if (merge_small_groups(store, columns, least)) note_values(store, columns, Members(store, known.row_of_stored));
  update.waiting = known.newcomers.count() < least ? known.newcomers.count() : 0;
  update.subject_row = subject_rows(store, known.row_of_stored, today);
  const bool has_ids = data.table() && data.table()->id_column();
  for (const RowKey& key : today.keys) update.row_keys.push_back(has_ids && key.id != 0 ? key.id : key.content);
  update.row_of_stored = std::move(known.row_of_stored);
  return update;
}

}  // namespace labelmesh::io
