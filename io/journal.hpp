#pragma once

#include "io/events.hpp"

/// Files of JSON lines that only grow. A last line that a crash has left unfinished does not count.
namespace labelmesh::io {

/// Makes the file and its folders if need be. Any number of processes may call it at once. Throws std::runtime_error.
void append_record(const std::filesystem::path& file, const Json& record, Access access = Access::usual);

/// A field that must be a whole number from 0 on. For use within `take`, below.
inline std::int64_t whole_number_in(const Json& field) {
  return std::int64_t(std::min<std::uint64_t>(field.get_ref<const Json::number_unsigned_t&>(), 1ULL << 40));
}

/// Calls `take` with each record, in their order; a missing file has none. Throws an InputError that names the line if
/// one is no JSON object, or if `take` finds a field missing or of another type.
void read_records(const std::filesystem::path& file, const std::function<void(const Json&)>& take);

/// A kill or a full disk can cut a write short. This drops what it left, in a file that is open for reading and
/// appending. Returns false if it cannot.
bool mend_last_line(const Descriptor& opened, const std::filesystem::path& file);

}  // namespace labelmesh::io
