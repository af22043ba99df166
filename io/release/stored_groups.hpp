#pragma once

#include <array>
#include <filesystem>

#include "io/data/schema.hpp"
#include "math/release/grid.hpp"
#include "math/release/partition.hpp"

/// What a site remembers of its releases, so that no row is ever released twice. It stays at the site.
namespace labelmesh::io {

inline constexpr RowId no_group = math::Partition::none;

/// A column of numbers, or one category of a column.
struct GroupColumn {
  std::string name;
  std::string category;
  ColumnKind kind = ColumnKind::numbers;
  bool identifies = false;  ///< it was there at the first release, and so is part of each row's hashes
  double gain = 1;          ///< since then, each x has become gain × x + offset
  double offset = 0;

  bool is_category() const { return kind == ColumnKind::categories; }
};

/// Hashes by which a row is known again. Each is 0 if the row has no such thing.
struct RowKey {
  std::uint64_t id = 0;
  std::uint64_t subject = 0;
  std::uint64_t content = 0;
  std::array<std::uint16_t, 8> bands{};  ///< of each eighth of the columns, which most edits leave alone
};

/// A row that was released, or held back as a likeness of one. It is remembered after it has gone.
struct StoredRow {
  RowKey key;
  RowId group = no_group;
  bool begins_subject = true;  ///< a subject's rows follow each other
  bool has_likeness = false;   ///< it has gone, and a new row has been taken for it
};

struct StoredGroup {
  RowId batch = 0;
  RowId size = 0;  ///< its subjects; 0 once it is withdrawn, or merged into another
  RowId withdrawn_cells = 0;
  bool edited = false;  ///< a member's value has changed
};

using MeanCodes = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using CellHashes = Eigen::Matrix<std::uint16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct StoredGroups {
  bool is_table = false;
  bool unit_length = false;  ///< rows were scaled to length 1, for the cosine metric
  std::vector<GroupColumn> columns;
  std::vector<StoredRow> rows;
  std::vector<std::uint64_t> former_subjects;    ///< the keys that released subjects had before
  std::vector<StoredGroup> groups;               ///< they keep their numbers
  std::vector<std::vector<math::Grid>> batches;  ///< for groups that were made together, each column's grid
  MeanCodes codes;                               ///< the means: a row for each group, and a column for each column
  CellHashes hashes;                             ///< of the members' values behind each mean

  const math::Grid& grid(Index group, Index column) const { return batches[groups[group].batch][column]; }

  /// NaN if it is not released.
  double mean(Index group, Index column) const;

  /// The grid that the column was last released on; an empty one if it never was.
  math::Grid latest_grid(Index column) const;

  Index released_groups() const;

  /// Its members stay known, and are not released again.
  void withdraw(Index group);

  /// With no cell released yet.
  void add_columns(std::span<const GroupColumn> added);
};

/// The file's content, and the inverse. That throws an InputError, which names `file`, for anything but a whole and
/// consistent file of a known version.
std::string groups_to_bytes(const StoredGroups& store);
StoredGroups groups_from_bytes(std::string_view content, const std::filesystem::path& file);

}  // namespace labelmesh::io
