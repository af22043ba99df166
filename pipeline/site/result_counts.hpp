#pragma once

#include "io/release/release.hpp"
#include "messages/requests.hpp"

namespace labelmesh::pipeline {

/// To the nearest five, unless the site has released its rows.
std::int64_t rounded_count(std::int64_t count, const io::Release& release);

/// Counts a site's results in the job's first `classes`, rounded in that way.
messages::ResultCounts count_results(const io::SiteResult& rows, const io::SiteLabels& given,
                                     const io::Release& release, std::size_t classes);

}  // namespace labelmesh::pipeline
