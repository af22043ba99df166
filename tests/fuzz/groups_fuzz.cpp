#include "io/archive.hpp"
#include "io/release/members.hpp"

// Any bytes, under a checksum that fits, give stored groups that can be used and written again, or an InputError.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  using namespace labelmesh;
  std::string content(bytes, bytes + size);
  content += io::as_text(io::pack(io::checksum(io::as_bytes(content))));
  io::StoredGroups store = io::groups_from_bytes(content, "fuzz");
  if (io::groups_to_bytes(store).size() != content.size()) std::abort();
  for (Index column = 0; column < std::ssize(store.columns); ++column) {
    store.latest_grid(column);
    for (Index group = 0; group < std::ssize(store.groups); ++group) store.mean(group, column);
  }
  const io::Members members(store, std::vector<RowId>(store.rows.size()));
  return 0;
} catch (const labelmesh::InputError&) {
  return 0;
}
