#include "io/release/batches.hpp"

#include <algorithm>

#include "io/release/group_means.hpp"
#include "math/graph/targets.hpp"
#include "math/kernels/release.hpp"
#include "math/release/grouping.hpp"
#include "math/release/own_frame.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {
namespace {

/// The means of some stored groups, in today's columns.
class StoredMeans final : public math::Features {
 public:
  StoredMeans(const StoredGroups& store, std::span<const RowId> groups, const SiteColumns& columns)
      : store_(store), groups_(groups), columns_(columns) {}

  Index rows() const override { return std::ssize(groups_); }
  Index columns() const override { return columns_.count(); }

  void read(Index first, MatrixSpan out) const override {
    for (Index i = 0; i < out.rows(); ++i)
      for (Index j = 0; j < out.cols(); ++j) out(i, j) = float(store_.mean(groups_[first + i], columns_.stored[j]));
  }

 private:
  const StoredGroups& store_;
  std::span<const RowId> groups_;
  const SiteColumns& columns_;
};

/// An order that follows from what is released, and so tells nothing of the rows' ids or places.
std::vector<RowId> order_of_release(const MeanCodes& codes, const math::Partition& groups) {
  std::vector<RowId> order = math::row_range(0, groups.count());
  std::ranges::sort(order, [&](RowId a, RowId b) {
    const int sign = std::memcmp(&codes(a, 0), &codes(b, 0), codes.cols());
    return sign != 0 ? sign < 0 : std::pair(groups.size(a), a) < std::pair(groups.size(b), b);
  });
  return order;
}

void merge_into_first(StoredGroups& store, std::span<const RowId> parts, const std::vector<math::Grid>& grids) {
  StoredGroup merged{RowId(store.batches.size())};
  for (Index column = 0; column < store.codes.cols(); ++column) {
    double sum = 0;
    double subjects = 0;
    for (const RowId part : parts)
      if (const double mean = store.mean(part, column); !std::isnan(mean)) {
        sum += mean * store.groups[part].size;
        subjects += store.groups[part].size;
      }
    store.codes(parts.front(), column) = subjects > 0 ? grids[column].code(sum / subjects) : math::no_code;
  }
  for (const RowId part : parts) {
    merged.size += store.groups[part].size;
    merged.edited |= store.groups[part].edited;
    if (part != parts.front()) store.withdraw(part);
  }
  store.groups[parts.front()] = merged;
}

}  // namespace

void group_newcomers(StoredGroups& store, const SiteColumns& columns, const RowKeys& today, Recognition& known,
                     Index least) {
  const math::Partition& newcomers = known.newcomers;
  if (newcomers.count() < least) return;
  const math::SubjectMeans subjects(*columns.rows, newcomers);
  const auto grids = choose_grids(subjects, columns, store, least);
  auto [low, high] = caps_of(grids);
  const math::UnitRows scaled(subjects, store.unit_length);
  Matrix points =
      math::points_in_own_frame(scaled, math::CappedRows(scaled, std::move(low), std::move(high)), columns.scaling);
  const math::Partition groups = math::group_points(std::move(points), std::vector<RowId>(subjects.rows(), 1), least);
  const GroupCells cells = group_cells(*columns.rows, newcomers, groups, grids, store.unit_length, least);

  auto& batch = store.batches.emplace_back(store.columns.size());
  for (Index j = 0; j < columns.count(); ++j) batch[columns.stored[j]] = grids[j];
  const bool same_columns = columns.count() == store.codes.cols() && std::ranges::is_sorted(columns.stored);
  store.codes.conservativeResize(store.codes.rows() + groups.count(), Eigen::NoChange);
  store.hashes.conservativeResize(store.codes.rows(), Eigen::NoChange);
  store.rows.reserve(store.rows.size() + newcomers.items.size());
  for (const RowId group : order_of_release(cells.codes, groups)) {
    const auto number = RowId(store.groups.size());
    store.groups.push_back({RowId(store.batches.size() - 1), RowId(groups.size(group))});
    if (same_columns) {
      store.codes.row(number) = cells.codes.row(group);
      store.hashes.row(number) = cells.hashes.row(group);
    } else {
      store.codes.row(number).setConstant(math::no_code)(columns.stored) = cells.codes.row(group);
      store.hashes.row(number).setZero()(columns.stored) = cells.hashes.row(group);
    }
    for (const RowId subject : groups[group])
      for (const RowId row : newcomers[subject]) {
        store.rows.push_back({today.keys[row], number, row == newcomers[subject].front()});
        known.row_of_stored.push_back(row);
      }
  }
}

bool merge_small_groups(StoredGroups& store, const SiteColumns& columns, Index least) {
  std::vector<RowId> released;
  std::vector<RowId> sizes;
  for (RowId group = 0; group < store.groups.size(); ++group)
    if (store.groups[group].size > 0) {
      released.push_back(group);
      sizes.push_back(store.groups[group].size);
    }
  if (sizes.empty() || std::ranges::min(sizes) >= least) return false;
  const StoredMeans means(store, released, columns);
  math::Partition merges = math::group_points(math::points_in_own_frame(means, means, columns.scaling), sizes, least);
  if (merges.count() == 0) return false;
  for (RowId& place : merges.items) place = released[place];

  std::vector<math::Grid> grids(store.columns.size());
  for (const auto& batch : store.batches) std::ranges::transform(grids, batch, grids.begin(), math::joint_grid);
  std::vector<RowId> into = math::row_range(0, std::ssize(store.groups));
  for (Index merge = 0; merge < merges.count(); ++merge) {
    if (merges.size(merge) > 1) merge_into_first(store, merges[merge], grids);
    for (const RowId part : merges[merge]) into[part] = merges[merge].front();
  }
  store.batches.push_back(std::move(grids));
  for (StoredRow& row : store.rows)
    if (row.group != no_group) row.group = into[row.group];
  return true;
}

}  // namespace labelmesh::io
