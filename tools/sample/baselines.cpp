#include "tools/sample/baselines.hpp"

#include "actors/job/solo.hpp"

namespace labelmesh::tools {

TrialScore score_alone(const config::Cluster& trial) {
  const auto folder = trial.file.parent_path() / "alone";
  create_directories(folder);
  for (const std::filesystem::path name : {"cluster.toml", "truth"})
    if (!is_symlink(folder / name)) create_symlink(".." / name, folder / name);
  config::Cluster alone = trial;
  alone.job.output = config::load_cluster(folder / "cluster.toml").job.output;
  for (const std::string& site : trial.site_names()) {
    alone.clients = {trial.client(site)};
    actors::run_solo(alone);
  }
  return score_trial(folder);
}

}  // namespace labelmesh::tools
