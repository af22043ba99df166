#include "io/archive.hpp"
#include "io/release/stored_groups.hpp"

/// The file of stored groups: a name, a version, the fields in the order below, and a checksum of those.
namespace labelmesh::io {
namespace {

constexpr std::string_view groups_magic = "labelmesh groups";
constexpr std::uint64_t groups_version = 1;
constexpr std::size_t groups_header_bytes = groups_magic.size() + sizeof groups_version;

/// Calls `io(fields...)` and `io.list(items, each)` in the format's order, to write or to read.
template <class Io, class Store>
void visit_format(Io& io, Store& store) {
  io(store.is_table, store.unit_length);
  io.list(store.columns, [&](auto& column) {
    io(column.name, column.category, column.kind, column.identifies, column.gain, column.offset);
  });
  io.list(store.rows, [&](auto& row) {
    io(row.key.id, row.key.subject, row.key.content, row.key.bands, row.group, row.begins_subject, row.has_likeness);
  });
  io(store.former_subjects);
  io.list(store.groups, [&](auto& group) { io(group.batch, group.size, group.withdrawn_cells, group.edited); });
  io.list(store.batches, [&](auto& grids) {
    io.list(grids, [&](auto& grid) { io(grid.low, grid.high, grid.origin, grid.step, grid.deviation, grid.subjects); });
  });
  io(store.codes, store.hashes);
}

struct FieldWriter {
  std::string bytes;

  void operator()(const auto&... fields) {
    auto put = [this](const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); };
    (archive::write(fields, put), ...);
  }

  void list(const auto& items, auto&& each) {
    (*this)(std::uint64_t{items.size()});
    for (const auto& item : items) each(item);
  }
};

struct FieldReader {
  archive::Reader reader;

  void operator()(auto&... fields) { (reader.read(fields), ...); }

  void list(auto& items, auto&& each) {
    std::uint64_t count = 0;
    for (reader.read(count); items.size() < count;) each(items.emplace_back());
  }
};

bool is_consistent(const StoredGroups& store) {
  const auto groups = std::ssize(store.groups);
  const auto columns = std::ssize(store.columns);
  bool fits = store.codes.rows() == groups && store.hashes.rows() == groups && store.codes.cols() == columns &&
              store.hashes.cols() == columns;
  for (const GroupColumn& column : store.columns)
    fits &= column.kind <= ColumnKind::free_text && std::isnormal(column.gain) && std::isfinite(column.offset);
  for (const auto& grids : store.batches) {
    fits &= std::ssize(grids) == columns;
    for (const math::Grid& grid : grids)
      fits &= grid.low <= grid.high && std::isfinite(grid.low + grid.high + grid.origin + grid.step + grid.deviation);
  }
  std::vector<RowId> sizes(groups);
  const StoredRow* previous = nullptr;
  for (const StoredRow& row : store.rows) {
    fits &= row.begins_subject || (previous && previous->group == row.group);
    if (row.group != no_group && row.group >= groups) return false;
    if (row.group != no_group) sizes[row.group] += row.begins_subject;
    previous = &row;
  }
  for (Index group = 0; group < groups; ++group)
    fits &= store.groups[group].batch < store.batches.size() &&
            (store.groups[group].size == 0 || store.groups[group].size == sizes[group]);
  return fits;
}

}  // namespace

std::string groups_to_bytes(const StoredGroups& store) {
  FieldWriter writer{std::string(groups_magic)};
  writer.bytes.reserve(3 * store.codes.size() +
                       64 * (store.rows.size() + (store.batches.size() + 1) * store.columns.size()));
  writer(groups_version);
  visit_format(writer, store);
  writer(checksum(as_bytes(writer.bytes)));
  return std::move(writer.bytes);
}

StoredGroups groups_from_bytes(std::string_view content, const std::filesystem::path& file) try {
  constexpr std::size_t word = sizeof(std::uint64_t);
  if (content.size() < groups_header_bytes + word || !content.starts_with(groups_magic)) throw Malformed();
  const ByteView checked = as_bytes(content).first(content.size() - word);
  if (const auto version = unpack<std::uint64_t>(checked.subspan(groups_magic.size(), word)); version > groups_version)
    throw InputError("{} is of version {}, which a later labelmesh wrote; install that one", file.string(), version);
  if (unpack<std::uint64_t>(as_bytes(content).last(word)) != checksum(checked)) throw Malformed();
  StoredGroups store;
  FieldReader fields{archive::Reader(checked.subspan(groups_header_bytes))};
  visit_format(fields, store);
  if (!fields.reader.done() || !is_consistent(store)) throw Malformed();
  return store;
} catch (const Malformed&) {
  throw InputError(
      "{} is damaged, or is no file of groups; restore it from a backup, or see `labelmesh release --help` on "
      "--regroup",
      file.string());
}

}  // namespace labelmesh::io
