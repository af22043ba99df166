#include "io/release/members.hpp"

#include <algorithm>

namespace labelmesh::io {

Members::Members(const StoredGroups& store, std::span<const RowId> row_of_stored) {
  std::vector<RowId> group_of_member;
  for (std::size_t stored = 0; stored < store.rows.size(); ++stored) {
    const StoredRow& row = store.rows[stored];
    if (row.group == no_group || store.groups[row.group].size == 0) continue;
    if (row.begins_subject) {
      rows.add({});
      group_of_member.push_back(row.group);
    }
    if (row_of_stored[stored] == no_row) continue;
    rows.items.push_back(row_of_stored[stored]);
    ++rows.starts.back();
  }
  of_group = math::Partition::of(group_of_member, std::ssize(store.groups));
}

void withdraw_broken_groups(StoredGroups& store, std::span<const RowId> row_of_stored, const RowKeys& today) {
  const Members members(store, row_of_stored);
  std::vector<std::uint64_t> subjects;
  for (Index group = 0; group < members.of_group.count(); ++group) {
    bool whole = true;
    subjects.clear();
    for (const RowId member : members.of_group[group]) {
      whole &= members.rows.size(member) > 0;
      // Equal contents do not count: whether they could be chance depends on the other rows of the day.
      if (whole && today.keys[members.rows[member].front()].id != 0)
        subjects.push_back(today.keys[members.rows[member].front()].subject);
    }
    std::ranges::sort(subjects);
    if (!whole || std::ranges::adjacent_find(subjects) != subjects.end()) store.withdraw(group);
  }
}

}  // namespace labelmesh::io
