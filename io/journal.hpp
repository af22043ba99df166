#pragma once

#include "io/events.hpp"

/// Files of JSON lines that only grow. A last line that a crash has left unfinished does not count.
namespace labelmesh::io {

/// Makes the file and its folders if need be. Any number of processes may call it at once. Throws std::runtime_error.
void append_record(const std::filesystem::path& file, const Json& record, Access access = Access::usual);

/// Calls `take` with each record, in their order; a missing file has none. Throws an InputError that names the line if
/// one is no JSON object, or if `take` finds a field missing or of another type.
void read_records(const std::filesystem::path& file, const std::function<void(const Json&)>& take);

}  // namespace labelmesh::io
