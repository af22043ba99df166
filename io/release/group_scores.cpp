#include "io/release/group_scores.hpp"

#include "io/checkpoints.hpp"

namespace labelmesh::io {
namespace {

struct StoredScores {
  std::vector<std::string> class_names;
  std::vector<std::int32_t> classes;
  std::vector<double> values;
  std::vector<float> confidence;

  bool fit(std::size_t groups) const {
    const auto is_named = [&](std::int32_t found) { return found < std::ssize(class_names); };
    return classes.size() == groups && confidence.size() == groups &&
           (values.empty() ? std::ranges::all_of(classes, is_named) : values.size() == groups);
  }
};

}  // namespace

void save_group_scores(const std::filesystem::path& folder, const Release& release, const SiteResult& groups) {
  if (release.groups() == 0) return;
  Checkpoints(folder, release.fingerprint)
      .save(group_scores_name, StoredScores{groups.class_names, groups.classes, groups.values, groups.confidence});
}

Propagated read_group_scores(const std::filesystem::path& folder, const Release& release) {
  if (release.groups() == 0) return {};
  const auto stored = Checkpoints(folder, release.fingerprint).load<StoredScores>(group_scores_name);
  if (!stored || !stored->fit(release.groups()))
    throw InputError("{} was made before the site's release changed; repeat labelmesh run",
                     (folder / "labels.csv").string());
  std::vector<RowId> open = release.sizes;
  for (const RowId group : release.labels.rows) --open[group];
  Propagated found;
  for (RowId group = 0; group < open.size(); ++group) {
    if (open[group] == 0 || stored->classes[group] < 0) continue;
    found.rows.push_back(group);
    found.labels.push_back(stored->values.empty() ? stored->class_names[stored->classes[group]]
                                                  : fmt::format("{}", stored->values[group]));
    found.confidence.push_back(stored->confidence[group]);
  }
  return found;
}

}  // namespace labelmesh::io
