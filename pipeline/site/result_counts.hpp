#pragma once

#include "io/release/release.hpp"
#include "messages/requests.hpp"

namespace labelmesh::pipeline {

/// Counts a site's results in the job's first `classes`: to the nearest five, unless it has released its rows.
messages::ResultCounts count_results(const io::SiteResult& rows, const io::SiteLabels& given,
                                     const io::Release& release, std::size_t classes);

}  // namespace labelmesh::pipeline
