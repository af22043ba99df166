#include "actors/job/stages.hpp"

namespace labelmesh::actors {
namespace {

/// The later stages index by these numbers, so a site that sends nonsense must be caught here.
bool is_sound(const messages::Positions& positions, Index rank, config::Task task) {
  const io::SiteLabels& labels = positions.labels;
  const auto below = [](const auto& numbers, Index limit) {
    return std::ranges::all_of(numbers, [&](Index number) { return number < limit; });
  };
  return rank > 0 && positions.coordinates.cols() == rank && positions.coordinates.rows() == labels.site_rows &&
         labels.rows.size() == labels.spellings.size() && below(labels.rows, labels.site_rows) &&
         below(labels.spellings, std::ssize(labels.texts)) &&
         (task != config::Task::regression || labels.values.size() == labels.texts.size());
}

}  // namespace

Completion complete(JobContext& job, const messages::Pact& pact) {
  auto all = job.ask_sites<messages::Positions>(job.sites.size(), [&](std::size_t) { return messages::Locate{pact}; });
  const Index rank = all.front().coordinates.cols();
  Index rows = 0;
  for (std::size_t site = 0; site < all.size(); ++site) {
    if (!is_sound(all[site], rank, job.cluster.job.task))
      throw std::runtime_error(fmt::format("site {} sent positions that do not fit the others'", job.sites[site]));
    if (!std::isfinite(all[site].coordinates.squaredNorm()))
      throw InputError("site {} has a row too far from all others to measure; look for a huge number in its data", job.sites[site]);
    rows += all[site].coordinates.rows();
  }

  Completion completion{Matrix(rows, rank)};
  Index first = 0;
  for (auto& positions : all) {
    const Matrix coordinates = std::move(positions.coordinates);
    completion.points.middleRows(first, coordinates.rows()) = coordinates;
    completion.labels.push_back(std::move(positions.labels));
    first += coordinates.rows();
  }
  return completion;
}

}  // namespace labelmesh::actors
