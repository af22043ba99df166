#pragma once

#include <optional>
#include <string_view>

#include "io/data/table.hpp"

/// Dates and times of day, as people and databases write them.
namespace labelmesh::io {

/// Seconds since 1970, or since midnight for a time without a date. `day_first` settles what 01/02/2024 means.
std::optional<double> read_time(std::string_view text, bool day_first);

/// Whether a column holds dates, times of day, or numbers that stand for them, such as Unix time.
bool holds_times(const Table& table, Index column);

/// Each row's time in seconds, or NaN. Throws an InputError for a cell that is none, or that could mean two days.
std::vector<double> times_in(const Table& table, Index column);

}  // namespace labelmesh::io
