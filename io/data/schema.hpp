#pragma once

#include "config/data.hpp"
#include "math/scaling.hpp"

/// How sites agree on their columns. Both structs are packed and sealed under the site key.
namespace labelmesh::io {

/// One site's columns.
struct Survey {
  std::string site;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// The features of all sites.
struct Schema {
  std::int64_t features = 0;
  std::vector<std::string> notes;  ///< what was left out or encoded and why, for each site's log
};

/// Throws an InputError if the sites do not fit together. Its text names sites and columns, never a cell's content.
Schema agree_on_columns(std::span<const Survey> surveys, const config::Data& options);

math::ScalingOptions scaling_options(const Schema& schema, const config::Data& options);

}  // namespace labelmesh::io
