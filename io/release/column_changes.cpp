#include "io/release/column_changes.hpp"

#include <algorithm>

#include "io/release/group_means.hpp"
#include "math/kernels/release.hpp"
#include "math/release/rescaling.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {
namespace {

/// How many stored columns a new one is compared with.
constexpr std::size_t most_relatives = 64;

/// How many of the members' values are held at a time.
constexpr Index most_values_held = 1 << 26;

/// The members of some groups, one group after the other.
math::Partition rows_by_group(const Members& members, std::span<const RowId> listed) {
  math::Partition rows;
  for (const RowId member : listed) rows.add(members.rows[member]);
  return rows;
}

void store_hashes(StoredGroups& store, const SiteColumns& columns, const CellHashes& hashes) {
  for (Index group = 0; group < hashes.rows(); ++group)
    if (store.groups[group].size > 0) store.hashes.row(group)(columns.stored) = hashes.row(group);
}

class ColumnFollower {
 public:
  ColumnFollower(StoredGroups& store, SiteColumns& columns, const Members& members, Index least)
      : store_(store),
        columns_(columns),
        members_(members),
        least_(least),
        hashes_(group_cells(*columns.rows, members.rows, members.of_group).hashes),
        gone_(columns.absent(store)),
        come_(columns.unknown()) {}

  ColumnChanges run() {
    // Known columns come first, as a new one may be a copy of one of them.
    std::vector<Index> open = changed_columns();
    open.insert(open.end(), come_.begin(), come_.end());
    const math::SubjectMeans subjects(*columns_.rows, rows_by_group(members_, members_.of_group.items));
    const auto at_a_time = std::size_t(1 + most_values_held / (subjects.rows() + 1));
    for (std::size_t first = 0; first < open.size(); first += at_a_time) {
      const auto some = std::span(open).subspan(first, std::min(at_a_time, open.size() - first));
      Eigen::MatrixXf values(subjects.rows(), some.size());
      Matrix row(1, subjects.columns());
      for (Index member = 0; member < subjects.rows(); ++member) {
        subjects.read(member, row);
        values.row(member) = row.row(0)(some);
      }
      for (Index i = 0; i < values.cols(); ++i) follow(some[i], {values.col(i).data(), std::size_t(values.rows())});
    }
    add_new_columns();
    if (fill_batches() || !open.empty()) store_hashes(store_, columns_, hashes_);
    for (Index group = 0; group < hashes_.rows(); ++group)
      if (2 * store_.groups[group].withdrawn_cells > columns_.count()) store_.withdraw(group);
    return changes_;
  }

 private:
  /// A stored column's released cells, with the values of one of today's columns.
  struct Comparison {
    std::vector<RowId> groups;
    std::vector<math::ReleasedCell> cells;
  };

  bool has_changed(Index group, Index stored, Index j) const {
    return store_.hashes(group, stored) != hashes_(group, j) && store_.groups[group].size > 0 &&
           store_.grid(group, stored).subjects > 0;
  }

  std::vector<Index> changed_columns() const {
    std::vector<std::uint8_t> changed(columns_.count());
    for (Index group = 0; group < hashes_.rows(); ++group)
      for (Index j = 0; j < hashes_.cols(); ++j)
        if (columns_.stored[j] >= 0 && has_changed(group, columns_.stored[j], j)) changed[j] = 1;
    std::vector<Index> list;
    for (Index j = 0; j < columns_.count(); ++j)
      if (changed[j]) list.push_back(j);
    return list;
  }

  Comparison compare(Index stored, std::span<const float> values) const {
    Comparison all;
    for (Index group = 0; group < hashes_.rows(); ++group)
      if (const double mean = store_.mean(group, stored); !std::isnan(mean)) {
        all.groups.push_back(group);
        all.cells.push_back({mean, &store_.grid(group, stored),
                             values.subspan(members_.of_group.starts[group], members_.of_group.size(group))});
      }
    return all;
  }

  /// Of the cells whose mean is not `usual`: how many there are, and how many have other values behind them now.
  std::pair<Index, Index> count_changes(const Comparison& old, Index stored, Index j, double usual,
                                        double steps = 0.25) const {
    std::pair<Index, Index> counts;
    for (std::size_t i = 0; i < old.cells.size(); ++i)
      if (std::abs(old.cells[i].mean - usual) > steps * std::abs(old.cells[i].grid->step)) {
        ++counts.first;
        counts.second += has_changed(old.groups[i], stored, j);
      }
    return counts;
  }

  /// A new unit changes all cells but those of zeros. A coding that is turned round, as from 1 and 2 to 1 and 0,
  /// changes all but those of the value that stays.
  std::optional<math::Rescaling> rescaling_of(const Comparison& old, Index stored, Index j) const {
    const auto changes_all_but = [&](double unmoved) {
      const auto [telling, changed] = count_changes(old, stored, j, unmoved, unmoved == 0 ? 0.25 : 1);
      return changed > 0 && 5 * changed >= 4 * telling;
    };
    if (changes_all_but(0)) return math::find_rescaling(old.cells);
    if (math::correlation(old.cells) > -0.9) return std::nullopt;
    const auto turned = math::find_rescaling(old.cells);
    return turned && changes_all_but(turned->offset / (1 - turned->gain)) ? turned : std::nullopt;
  }

  void follow(Index j, std::span<const float> values) {
    if (columns_.stored[j] < 0 && !find_relative(j, values)) return;
    const Index stored = columns_.stored[j];
    const Comparison old = compare(stored, values);
    const auto rescaling = rescaling_of(old, stored, j);

    std::vector<RowId> edited;
    if (rescaling) {
      for (std::size_t i = 0; i < old.cells.size(); ++i)
        if (!rescaling->explains(old.cells[i])) edited.push_back(old.groups[i]);
      for (auto& grids : store_.batches) grids[stored] = grids[stored].rescaled(rescaling->gain, rescaling->offset);
      GroupColumn& column = store_.columns[stored];
      column.gain *= rescaling->gain;
      column.offset = rescaling->gain * column.offset + rescaling->offset;
      changes_.rescaled = true;
    } else {
      for (Index group = 0; group < hashes_.rows(); ++group)
        if (has_changed(group, stored, j)) edited.push_back(group);
    }
    std::size_t withdrawn = 0;
    for (const RowId group : edited) {
      const bool was_released = std::exchange(store_.codes(group, stored), math::no_code) != math::no_code;
      store_.groups[group].edited = true;
      store_.groups[group].withdrawn_cells += was_released;
      withdrawn += was_released;
    }
    if (withdrawn > 5 && 2 * withdrawn > old.cells.size()) changes_.most_withdrawn = columns_.list[j].name;
  }

  /// Looks for the stored column that a new one is under another name, or is a copy of, and gives it that one's cells.
  bool find_relative(Index j, std::span<const float> values) {
    const Index place = std::ranges::find(come_, j) - come_.begin();
    const Index in_its_place = come_.size() == gone_.size() ? gone_[place] : -1;
    std::vector<Index> relatives{in_its_place};
    relatives.insert(relatives.end(), gone_.begin(), gone_.end());
    relatives.insert(relatives.end(), columns_.stored.begin(), columns_.stored.end());
    std::erase(relatives, -1);
    relatives.resize(std::min(relatives.size(), most_relatives));
    const auto found = std::ranges::find_if(
        relatives, [&](Index stored) { return is_relative(stored, j, values, stored == in_its_place); });
    if (found == relatives.end()) return false;
    columns_.stored[j] = is_free(*found) ? *found : copy_of(*found);
    store_.columns[columns_.stored[j]].name = columns_.list[j].name;
    store_.columns[columns_.stored[j]].category = columns_.list[j].category;
    return true;
  }

  bool is_free(Index stored) const { return std::ranges::count(columns_.stored, stored) == 0; }

  bool is_relative(Index stored, Index j, std::span<const float> values, bool in_its_place) const {
    if (store_.columns[stored].is_category() != columns_.list[j].is_category()) return false;
    const Comparison old = compare(stored, values);
    const auto [telling, changed] = count_changes(old, stored, j, math::commonest_mean(old.cells));
    // In doubt, a rename is the guess that can give nothing away.
    if (is_free(stored) && in_its_place && (telling < 3 || std::abs(math::correlation(old.cells)) > 0.6)) return true;
    return telling >= 3 && ((is_free(stored) && 2 * changed <= telling) || math::find_rescaling(old.cells));
  }

  Index copy_of(Index stored) {
    const Index copy = store_.codes.cols();
    store_.add_columns(std::array{GroupColumn{.kind = store_.columns[stored].kind}});
    for (auto& grids : store_.batches) grids[copy] = grids[stored];
    store_.codes.col(copy) = store_.codes.col(stored);
    store_.hashes.col(copy) = store_.hashes.col(stored);
    return copy;
  }

  void add_new_columns() {
    std::vector<GroupColumn> added;
    for (const Index j : columns_.unknown()) {
      columns_.stored[j] = std::ssize(store_.columns) + std::ssize(added);
      added.push_back(columns_.list[j]);
    }
    store_.add_columns(added);
  }

  /// Releases the cells of each column that a batch has had no grid for. Returns whether there was one.
  bool fill_batch(Index batch, std::span<const RowId> groups) {
    const auto lacks = [&](Index stored) { return store_.batches[batch][stored].subjects == 0; };
    if (groups.empty() || std::ranges::none_of(columns_.stored, lacks)) return false;
    math::Partition members;
    for (const RowId group : groups) members.add(members_.of_group[group]);
    const math::SubjectMeans subjects(*columns_.rows, rows_by_group(members_, members.items));
    const auto grids = choose_grids(subjects, columns_, store_, least_);
    const GroupCells cells = group_cells(*columns_.rows, members_.rows, members, grids, store_.unit_length, least_);
    for (Index j = 0; j < columns_.count(); ++j) {
      const Index stored = columns_.stored[j];
      if (!lacks(stored)) continue;
      store_.batches[batch][stored] = grids[j];
      for (Index i = 0; i < members.count(); ++i)
        if (!store_.groups[groups[i]].edited) store_.codes(groups[i], stored) = cells.codes(i, j);
    }
    return true;
  }

  bool fill_batches() {
    std::vector<RowId> batch_of_group;
    for (const StoredGroup& group : store_.groups) batch_of_group.push_back(group.size > 0 ? group.batch : no_group);
    const auto groups = math::Partition::of(batch_of_group, std::ssize(store_.batches));
    bool any = false;
    for (Index batch = 0; batch < groups.count(); ++batch) any |= fill_batch(batch, groups[batch]);
    return any;
  }

  StoredGroups& store_;
  SiteColumns& columns_;
  const Members& members_;
  Index least_;
  CellHashes hashes_;  ///< of today's values
  std::vector<Index> gone_;
  std::vector<Index> come_;
  ColumnChanges changes_;
};

}  // namespace

ColumnChanges follow_columns(StoredGroups& store, SiteColumns& columns, const Members& members, Index least) {
  return ColumnFollower(store, columns, members, least).run();
}

void note_values(StoredGroups& store, const SiteColumns& columns, const Members& members) {
  store_hashes(store, columns, group_cells(*columns.rows, members.rows, members.of_group).hashes);
}

}  // namespace labelmesh::io
