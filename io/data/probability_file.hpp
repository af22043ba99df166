#pragma once

#include "io/data/label_file.hpp"

namespace labelmesh::io {

inline constexpr std::string_view probability_file_name = "probabilities.csv";

/// With four decimals.
void append_probability(std::string& line, float probability);

/// `id`, and a column for each class. The cells of an unreached row are empty, and beyond 20 classes so are those of
/// the classes that are all but ruled out.
std::string probabilities_as_csv(const SiteData& data, const SiteResult& result);

/// One class's probability for each propagated row of a site's results. Throws an InputError if the folder has no such
/// results, or they have no such class.
std::vector<double> read_probabilities(const std::filesystem::path& folder, const std::string& class_name);

}  // namespace labelmesh::io
