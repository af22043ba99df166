#pragma once

#include <cstdint>

/// What one site's files may hold. docs/data.md states these to users.
namespace labelmesh::io::limits {

inline constexpr std::int64_t rows = 50'000'000;
inline constexpr std::int64_t columns = 20'000;
inline constexpr std::int64_t classes = 1'000;
inline constexpr std::int64_t cell_bytes = 100'000;
inline constexpr std::int64_t name_bytes = 1'000;  ///< of a label, a category or a column's name
inline constexpr std::int64_t categories = 100;    ///< of one column

/// A gzipped file may unpack to this size, and beyond it to this multiple of its own size.
inline constexpr std::int64_t unpacked_bytes = 128'000'000;
inline constexpr std::int64_t unpacked_ratio = 200;

/// The largest size of a number: differences of two must fit a float.
inline constexpr double number = 1e37;

}  // namespace labelmesh::io::limits
