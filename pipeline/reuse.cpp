#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {
namespace {

/// Where the labels weight the columns, the graph is built anew once their number has moved by this share.
constexpr double most_drift_of_labels = 0.25;

}  // namespace

bool reuse_graph(JobContext& job, const Outcome& earlier, const std::vector<messages::Contribution>& contributions,
                 Outcome& outcome) {
  // Which gaps are bridged depends on the labels, unless all are.
  if (!earlier.completion || std::ranges::count(earlier.labelling.reached, 0) > 0 ||
      !std::ranges::equal(earlier.sites, outcome.sites, {}, &SiteGroups::means_fingerprint,
                          &SiteGroups::means_fingerprint))
    return false;
  // The first step of the agreement also compares the sites' labels.
  conclude(job, {}, contributions);
  auto completion = std::make_shared<Completion>(*earlier.completion);
  auto replies = job.ask_sites(messages::Locate{*earlier.agreement, true});
  for (std::size_t site = 0; site < replies.size(); ++site) {
    require_sound_labels(job, site, replies[site].labels, completion->labels[site].site_rows);
    completion->labels[site] = std::move(replies[site].labels);
  }
  const auto drift = double(std::abs(count_labels(*completion) - earlier.labels_of_graph));
  if (earlier.agreement->weighted && drift > most_drift_of_labels * double(earlier.labels_of_graph)) return false;

  outcome.agreement = earlier.agreement;
  outcome.completion = std::move(completion);
  outcome.neighbourhood = earlier.neighbourhood;
  outcome.index = earlier.index;
  outcome.labels_of_graph = earlier.labels_of_graph;
  return true;
}

}  // namespace labelmesh::pipeline
