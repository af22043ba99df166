#include "pipeline/site/result_counts.hpp"

#include "pipeline/private_log.hpp"

namespace labelmesh::pipeline {

std::int64_t rounded_count(std::int64_t count, const io::Release& release) {
  constexpr std::int64_t step = 5;
  return release.of_rows || count < 0 ? count : (count + step / 2) / step * step;
}

messages::ResultCounts count_results(const io::SiteResult& rows, const io::SiteLabels& given,
                                     const io::Release& release, std::size_t classes) {
  messages::ResultCounts counts{.rows = given.site_rows,
                                .given = std::ssize(given.rows),
                                .unreached = std::ranges::count(rows.classes, -1),
                                .by_class = std::vector<std::int64_t>(classes)};
  counts.propagated = counts.rows - counts.given - counts.unreached;
  auto next_given = given.rows.begin();
  for (RowId row = 0; row < counts.rows; ++row) {
    if (rows.classes[row] < 0) continue;
    // A class that only unreleased rows have is not the server's to know.
    if (std::size_t(rows.classes[row]) < classes) ++counts.by_class[rows.classes[row]];
    if (next_given != given.rows.end() && *next_given == row)
      ++next_given;
    else
      ++counts.by_confidence.at(std::size_t(rows.confidence[row] * 0.9999F * counts.by_confidence.size()));
  }
  if (release.of_rows) return counts;

  if (counts.unreached > 0) log_privately(false, fmt::format("{} of its rows are unreached", counts.unreached));
  const auto round = [&](std::int64_t& count) { count = rounded_count(count, release); };
  for (auto* count : {&counts.rows, &counts.propagated, &counts.unreached}) round(*count);
  std::ranges::for_each(counts.by_class, round);
  std::ranges::for_each(counts.by_confidence, round);
  // The release has told these exactly.
  counts.given = std::ssize(release.labels.rows);
  return counts;
}

}  // namespace labelmesh::pipeline
