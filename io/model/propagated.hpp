#pragma once

#include "io/data/site_data.hpp"

namespace labelmesh::io {

/// The labels that a run found for a site's rows without a given one.
struct Propagated {
  std::vector<RowId> rows;
  std::vector<std::string> labels;
  std::vector<float> confidence;
};

/// Reads labels.csv in a site's output folder. Throws an InputError that says why, unless it was made from this data.
Propagated read_propagated(const std::filesystem::path& folder, const SiteData& data);

}  // namespace labelmesh::io
