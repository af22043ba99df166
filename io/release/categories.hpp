#pragma once

#include "io/release/site_columns.hpp"

namespace labelmesh::io {

/// The places in `columns.list` that may be named: all columns of numbers, and the categories that at least `least` of
/// the subjects have. Only released subjects may count, or a category's first mention would tell of the newest row.
std::vector<Index> nameable_columns(const SiteColumns& columns, const math::Partition& subjects, Index least);

/// The site's survey with only those categories.
Survey survey_of(const SiteColumns& columns, std::span<const Index> named);

}  // namespace labelmesh::io
