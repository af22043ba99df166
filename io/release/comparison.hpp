#pragma once

#include "io/release/profile.hpp"

namespace labelmesh::io {

/// Agrees on the columns, and compares the sites in them and in their labels. There is a profile for each survey.
/// What is plain is settled in the schema, with a note. Otherwise this throws an InputError that names the site, the
/// column and the cause, with the lines that settle it. Its text follows from the releases, and shows no row.
Schema agree_on_data(std::span<const Survey> surveys, std::span<const Profile> profiles, const config::Data& options);

/// How far two sites' rows lie apart beyond chance, in squared deviations a column.
using SiteDifference = std::function<double(std::size_t, std::size_t)>;

/// The part of that agreement which is about labels.
void compare_labels(std::span<const Profile> sites, const config::Data& options, const SiteDifference& difference);

/// The name of each feature, such as "age" or "smoker=yes".
std::vector<std::string> feature_names(const Schema& schema);

}  // namespace labelmesh::io
