#pragma once

#include "io/data/site_data.hpp"

namespace labelmesh::io {

/// The rows in the agreed columns, each with its gaps filled from the other rows of its subject. Forms that are filled
/// in at different visits then show one patient, and not rows that have nothing in common. Refers to the data.
std::unique_ptr<math::Features> rows_with_their_subjects(const SiteData& data, const Schema& schema);

}  // namespace labelmesh::io
