#include "io/release/group_means.hpp"

#include "math/kernels/release.hpp"
#include "math/parallel.hpp"
#include "math/release/views.hpp"

namespace labelmesh::io {

std::vector<math::Grid> choose_grids(const math::Features& subjects, const SiteColumns& columns,
                                     const StoredGroups& store, Index least) {
  const auto statistics = math::column_statistics(math::UnitRows(subjects, store.unit_length), least);
  std::vector<math::Grid> grids;
  for (Index j = 0; j < columns.count(); ++j)
    grids.push_back(columns.list[j].is_category()
                        ? math::share_grid(subjects.rows())
                        : math::choose_grid(statistics[j], store.latest_grid(columns.stored[j]), least));
  return grids;
}

std::pair<Vector, Vector> caps_of(std::span<const math::Grid> grids) {
  const auto count = std::ssize(grids);
  return {Vector::NullaryExpr(count, [&](Index j) { return float(grids[j].low); }),
          Vector::NullaryExpr(count, [&](Index j) { return float(grids[j].high); })};
}

GroupCells group_cells(const math::Features& rows, const math::Partition& subjects, const math::Partition& groups,
                       std::span<const math::Grid> grids, bool unit_length, Index least) {
  const auto caps = caps_of(grids);
  Vector origin(grids.size());
  Vector per_step(grids.size());
  for (Index j = 0; j < origin.size(); ++j) {
    // A NaN keeps the column from being released.
    origin[j] = grids[j].subjects > 0 ? float(grids[j].origin) : NAN;
    per_step[j] = grids[j].step == 0 ? 0 : float(1 / grids[j].step);
  }
  const math::SubjectMeans means(rows, subjects);
  GroupCells cells{MeanCodes(groups.count(), grids.size()), CellHashes(groups.count(), rows.columns())};
  math::parallel_for(groups.count(), 1024, [&](Index first, Index count) {
    Matrix room;
    for (Index group = first; group < first + count; ++group) {
      if (room.rows() <= groups.size(group)) room.resize(2 * groups.size(group) + 1, rows.columns());
      MatrixSpan members = room.topRows(groups.size(group));
      for (Index i = 0; i < members.rows(); ++i) {
        if (const std::size_t soon = groups.starts[group] + i + 4; soon < groups.items.size())
          means.prefetch(groups.items[soon]);
        means.read(groups[group][i], members.middleRows(i, 1));
      }
      math::hash_columns(members, &cells.hashes(group, 0));
      if (grids.empty()) continue;
      if (unit_length) math::to_unit_length(members);
      math::cap_cells(members, caps.first, caps.second);
      math::encode_means(members, origin, per_step, int(std::min(least, math::least_values)), &cells.codes(group, 0));
    }
  });
  return cells;
}

}  // namespace labelmesh::io
