#pragma once

#include "io/data/input_file.hpp"

namespace labelmesh::io {

/// Throws an InputError that names the format and the way to convert it, if `text` starts as a workbook, Parquet, ARFF,
/// svmlight or the like does.
void refuse_other_formats(std::string_view text, const std::string& file);

/// The same for text that has none of the separators, if its columns are parted by blanks.
void refuse_blank_aligned(std::string_view text, const std::string& file);

}  // namespace labelmesh::io
