#include "pipeline/training/training_source.hpp"

#include <spdlog/spdlog.h>

#include "io/release/group_scores.hpp"
#include "io/release/site_release.hpp"

namespace labelmesh::pipeline {

TrainingSource load_training_source(const config::Cluster& cluster, const config::Client& site,
                                    const std::function<void(const io::SiteRelease&)>& clear) {
  const auto data = std::make_shared<const io::SiteData>(site, cluster);
  const bool of_groups = cluster.privacy.gradients == config::Gradients::groups && cluster.min_group(site) > 1;
  const io::SiteRelease made = of_groups
                                   ? io::make_release(*data, site, cluster)
                                   : io::SiteRelease{io::release_of_rows(*data, cluster.data, cluster.min_group(site),
                                                                         cluster.privacy.sites_see_labelled)};
  if (clear) clear(made);
  // A release of rows refers to the data, which live as long as the validator.
  TrainingSource source{made.release, {}, std::make_unique<Validator>(cluster, site, data, made)};

  const auto folder = cluster.job.output / site.name;
  const bool demanded = cluster.train.labels == config::TrainingLabels::propagated;
  if (!exists(folder / "labels.csv") && demanded)
    throw InputError(R"({} is missing; start with labelmesh run, or set train.labels = "given")",
                     (folder / "labels.csv").string());
  if (!exists(folder / "labels.csv") || !cluster.train.takes_propagated()) return source;
  try {
    source.propagated =
        source.release->of_rows ? io::read_propagated(folder, *data) : io::read_group_scores(folder, *source.release);
  } catch (const InputError& error) {
    if (demanded) throw;
    spdlog::warn("training on the given labels alone, as {}", error.what());
  }
  return source;
}

}  // namespace labelmesh::pipeline
