#pragma once

#include <string>
#include <string_view>

/// Users' text: how it is compared, and how it is shown.
namespace labelmesh::io {

/// Without the spaces, tabs and no-break spaces around it.
std::string_view trim(std::string_view text);

bool is_utf8(std::string_view text);

/// The cause and remedy for an error about text that is not UTF-8.
std::string not_utf8(std::string_view text);

/// One form for all spellings that differ only in case, spacing, invisible marks or the composition of accents.
std::string folded(std::string_view text);

/// As `folded`, and one form for 1, 1.0 and 01, and for "ill" and "ill.".
std::string value_key(std::string_view text);

/// Numbers by their value and before texts; "room 9" before "room 10".
bool natural_less(const std::string& a, const std::string& b);

/// For a message: in quotes, shortened, and with control characters and invalid bytes escaped.
std::string quote(std::string_view text);

}  // namespace labelmesh::io
