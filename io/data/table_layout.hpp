#pragma once

#include <vector>

#include "io/data/input_file.hpp"

namespace labelmesh::io {

/// Where the table lies in a CSV file.
struct TableLayout {
  char separator = ',';
  std::vector<std::string> names;  ///< empty for an unnamed column; "1", "2" and so on if there is no header
  std::string_view header;         ///< as it stands in the file, with its line end; empty if there is none
  std::string_view body;
};

/// Finds the separator and the header, below any title. A row that names `label_column` is the header.
/// Throws an InputError if the file is empty, not text, or past a limit.
TableLayout find_layout(const InputFile& file, std::string_view label_column);

/// A file's text without a byte-order mark.
std::string_view text_of(const InputFile& file);

}  // namespace labelmesh::io
