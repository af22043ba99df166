#pragma once

#include "io/data/site_data.hpp"

/// The files of a site that brings distances instead of features. docs/distances.md describes them to users.
namespace labelmesh::io {

inline constexpr Index max_references = 2000;

/// Distances between all pairs of some items.
struct SquareDistances {
  std::string file;
  std::vector<std::string> names;  ///< of the items; empty if the file gives none
  Matrix distances;
};

/// Throws an InputError that names the place unless the file holds a square, symmetric matrix of distances, or one
/// triangle of it.
SquareDistances read_square_distances(const std::filesystem::path& file, const config::Data& options);

/// One site's distances, checked against each other.
struct SiteDistances {
  /// `data` is the client's, already read. The own block is read only if the job needs it.
  SiteDistances(const SiteData& data, const config::Client& client, const config::Cluster& cluster);

  /// Changes when the references' or the own distances do.
  std::uint64_t fingerprint(std::uint64_t seed) const;

  SquareDistances references;
  Matrix to_references;  ///< a column for each, in their order
  Matrix own;            ///< in the order of the site's rows
};

}  // namespace labelmesh::io
