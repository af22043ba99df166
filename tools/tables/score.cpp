#include "tools/tables/score.hpp"

#include "io/data/table.hpp"
#include "io/data/text.hpp"

namespace labelmesh::tools {
namespace {

Score score_file(const std::filesystem::path& truth_file, const std::filesystem::path& result_file, config::Task task) {
  const io::Table truth(io::InputFile(truth_file), {});
  if (!exists(result_file) || last_write_time(result_file) < last_write_time(truth_file))
    throw InputError("{} is absent or older than the trial; run labelmesh run on the trial's cluster.toml first",
                     result_file.string());
  const io::Table result(io::InputFile(result_file), {});
  const auto source = result.find("source");
  if (!truth.label_column() || !result.label_column() || !source || result.rows() != truth.rows())
    throw InputError("{} does not have the rows and columns that {} needs; run the trial again", result_file.string(),
                     truth_file.string());

  Score score;
  for (Index row = 0; row < truth.rows(); ++row) {
    const auto right = truth.cell(row, *truth.label_column()).raw;
    const auto found = result.cell(row, *result.label_column()).raw;
    if (right.empty() || result.cell(row, *source).raw == "given") continue;
    ++score.rows;
    if (found.empty())
      ++score.unreached;
    else if (task == config::Task::regression)
      score.squared_error += std::pow(io::plain_number(found).value_or(NAN) - io::plain_number(right).value_or(NAN), 2);
    else if (found == right || io::value_key(found) == io::value_key(right))
      ++score.correct;
  }
  return score;
}

}  // namespace

Score score_site(const config::Cluster& trial, const std::string& site) {
  Score score = score_file(trial.file.parent_path() / "truth" / (site + ".csv"), trial.job.output / site / "labels.csv",
                           trial.job.task);
  score.site = site;
  return score;
}

void TrialScore::add(const Score& site) {
  sites.push_back(site);
  total.rows += site.rows;
  total.correct += site.correct;
  total.unreached += site.unreached;
  total.squared_error += site.squared_error;
}

TrialScore score_trial(const std::filesystem::path& folder) {
  if (!is_directory(folder / "truth"))
    throw InputError("{} is no trial, as it has no folder truth; give a folder that `labelmesh split` wrote",
                     folder.string());
  const auto cluster = config::load_cluster(folder / "cluster.toml");
  TrialScore trial{cluster.job.task};
  for (const auto& name : cluster.site_names()) trial.add(score_site(cluster, name));
  return trial;
}

}  // namespace labelmesh::tools
