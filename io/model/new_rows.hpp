#pragma once

#include "io/data/site_data.hpp"

namespace labelmesh::io {

/// A file's rows for a model of this schema, set beside the figures of the rows that it learnt from. A code far from
/// those counts as missing, as does a column that is filled with one. Refers to the data.
/// Throws an InputError that names the column if one is lacking, or seems to be in another unit or coding.
std::unique_ptr<math::Features> rows_to_predict(const SiteData& data, const Schema& schema);

}  // namespace labelmesh::io
