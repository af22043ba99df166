#pragma once

#include <cstdint>
#include <string>

namespace labelmesh::tools {

/// Text that a terminal shows and does not obey: control characters but the newline, and bytes that are not UTF-8,
/// become escapes such as \x1b.
std::string printable(std::string_view text);

/// 70,000
std::string with_commas(std::int64_t number);

/// 1 row, 70,000 rows
std::string counted(std::int64_t number, std::string_view noun);

/// Whether this is a terminal that obeys escape codes.
bool is_smart_terminal(int descriptor);

}  // namespace labelmesh::tools
