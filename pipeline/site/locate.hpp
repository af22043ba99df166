#pragma once

#include "io/distances/distance_files.hpp"
#include "messages/requests.hpp"
#include "pipeline/site/agreement.hpp"

/// What a site tells the server of its rows' places, for each kind of site and each method of completion.
namespace labelmesh::pipeline {

messages::Positions locate(const math::Features& features, const Agreement& agreement,
                           const config::Completion& settings);
messages::Positions locate(const io::SiteDistances& distances, const Agreement& agreement,
                           const config::Completion& settings);

/// Leaves only the site's own block, and a random start.
void forget_anchors(messages::Positions& positions, std::uint64_t seed);

}  // namespace labelmesh::pipeline
