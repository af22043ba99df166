#include "pipeline/briefing.hpp"

#include "pipeline/group_results.hpp"
#include "pipeline/scored_means.hpp"

namespace labelmesh::pipeline {

Briefing::Briefing(JobContext& job, const Outcome& outcome, messages::LabelFigures labels,
                   std::vector<messages::SealedExamples> examples)
    : job_(job),
      outcome_(outcome),
      labels_(std::move(labels)),
      examples_(std::move(examples)),
      groups_(group_results(outcome)) {
  if (outcome.is_grouped() && job.cluster.privacy.sites_see == config::SitesSee::geometry)
    all_means_ = score_means(outcome, job.cluster.job.seed);
  job.ask(job.sites, [this](std::size_t site) { return brief(site); });
}

messages::Brief Briefing::brief(std::size_t site) const {
  const std::vector<io::SiteLabels>& sites = outcome_.completion->labels;
  Index first = 0;
  for (const io::SiteLabels& earlier : std::span(sites).first(site)) first += earlier.site_rows;
  const Index own = sites[site].site_rows;
  messages::Brief made{
      *outcome_.agreement, groups_[site], {}, hold_out_groups(outcome_, first, sites[site]), labels_, examples_};
  if (outcome_.sites[site].of_rows)
    made.means = score_rows(outcome_, first, own);
  else
    made.means = all_means_ ? *all_means_ : score_means(outcome_, job_.cluster.job.seed, first, own);
  return made;
}

}  // namespace labelmesh::pipeline
