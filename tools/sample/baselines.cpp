#include "tools/sample/baselines.hpp"

#include "io/data/text.hpp"
#include "pipeline/in_process.hpp"

namespace labelmesh::tools {
namespace {

config::Cluster without_cluster(config::Cluster trial, const char* folder) {
  trial.job.output = trial.file.parent_path() / folder;
  trial.completion = {.rank = trial.completion.rank, .references = trial.completion.references};
  trial.coding.scheme = config::Scheme::local;
  // Who holds all the rows has no need to group them.
  trial.privacy.min_group = 1;
  for (config::Client& client : trial.clients) client.min_group = 1;
  return trial;
}

/// Stated shares must name exactly the classes that have labels, and one site may lack some.
void keep_shares_of(const io::SiteLabels& labels, config::Propagation& settings) {
  std::erase_if(settings.class_shares, [&](const auto& share) {
    return std::ranges::count(labels.texts, io::value_key(share.first), io::value_key) == 0;
  });
}

}  // namespace

TrialScore score_alone(const config::Cluster& trial) {
  TrialScore score{trial.job.task};
  for (const std::string& site : trial.site_names()) {
    config::Cluster alone = without_cluster(trial, "alone");
    alone.clients = {alone.client(site)};
    const io::SiteLabels labels = io::SiteData(alone.clients.front(), alone).labels();
    if (labels.rows.empty() || std::ssize(labels.rows) == labels.site_rows) {
      const Index hidden = score_site(trial, site).rows;
      score.add({.site = site, .rows = hidden, .unreached = hidden});
      continue;
    }
    keep_shares_of(labels, alone.propagation);
    pipeline::run_in_process(alone);
    score.add(score_site(alone, site));
  }
  return score;
}

TrialScore score_pooled(const config::Cluster& trial) {
  if (!trial.completion.references.empty())
    throw InputError("{}: sites that bring only distances have no rows to pool; use --alone", trial.file.string());
  config::Cluster pooled = without_cluster(trial, "pooled");
  pooled.completion.exact = true;
  // For the estimate of memory: every column is a coordinate.
  pooled.completion.rank = io::SiteData(trial.client(trial.site_names().at(0)), trial).survey().columns;
  pipeline::run_in_process(pooled);
  TrialScore score{trial.job.task};
  for (const std::string& site : trial.site_names()) score.add(score_site(pooled, site));
  return score;
}

}  // namespace labelmesh::tools
