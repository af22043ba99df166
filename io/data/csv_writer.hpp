#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace labelmesh::io {

/// Appends one cell, in quotes if it needs them. Text that a spreadsheet would run as a formula gets an apostrophe
/// before it; numbers such as -1 stay as they are.
void append_csv_cell(std::string& out, std::string_view text);

/// A cell's text without that apostrophe.
std::string unguarded(std::string text);

/// Appends the cells with commas between them, and a line end.
void append_csv_row(std::string& out, std::initializer_list<std::string_view> cells);

}  // namespace labelmesh::io
