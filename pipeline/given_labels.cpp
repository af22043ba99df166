#include "pipeline/given_labels.hpp"

#include <numeric>

#include "io/data/text.hpp"
#include "io/release/group_labels.hpp"
#include "math/release/grid.hpp"

namespace labelmesh::pipeline {

io::Classes check_labels(const config::Cluster& cluster, const Outcome& outcome) {
  const Completion& completion = *outcome.completion;
  if (std::ranges::all_of(outcome.sites, &SiteGroups::fully_labelled)) io::refuse_full_labelling(completion.labels);
  const bool any = std::ranges::any_of(completion.labels, [](const auto& site) { return !site.rows.empty(); });
  if (cluster.job.task == config::Task::regression && any) return {};
  return io::agree_on_classes(completion.labels);
}

std::vector<std::uint8_t> find_coarse_sites(const Outcome& outcome) {
  const std::vector<io::SiteLabels>& sites = outcome.completion->labels;
  std::vector<double> widths(sites.size());
  for (std::size_t site = 0; site < sites.size(); ++site)
    widths[site] = outcome.sites[site].of_rows ? 0 : io::blind_bin_width(sites[site]);
  std::vector<std::uint8_t> coarse(sites.size());
  // The coarse bins widen the deviation themselves, so it is taken again without them.
  for (bool found = std::ranges::max(widths) > 0; found;) {
    std::vector<double> targets;
    for (std::size_t site = 0; site < sites.size(); ++site)
      for (const auto spelling : sites[site].spellings)
        if (!coarse[site]) targets.push_back(sites[site].values[spelling]);
    if (targets.empty())
      throw InputError(
          "the sites have too few targets to release them closely enough; label at least {} subjects of one site, or "
          "add the line min_group = 1 under [privacy]",
          math::least_values);
    const auto values = Eigen::ArrayXd::Map(targets.data(), std::ssize(targets));
    const double deviation = std::sqrt((values - values.mean()).square().mean());
    found = false;
    for (std::size_t site = 0; site < sites.size(); ++site)
      if (!coarse[site] && widths[site] > deviation) {
        coarse[site] = 1;
        found = true;
      }
  }
  return coarse;
}

GivenLabels place_labels(const config::Cluster& cluster, const Outcome& outcome) {
  const Completion& completion = *outcome.completion;
  const bool regression = cluster.job.task == config::Task::regression;
  GivenLabels placed;

  // Each label's node, and its class or value.
  std::vector<std::pair<RowId, double>> labels;
  Index first_row = 0;
  for (std::size_t site = 0; site < completion.labels.size(); first_row += completion.labels[site++].site_rows) {
    const io::SiteLabels& own = completion.labels[site];
    for (std::size_t i = 0; i < own.rows.size() && !outcome.coarse[site]; ++i)
      labels.emplace_back(outcome.neighbourhood->node_of_row[first_row + own.rows[i]],
                          regression ? own.values[own.spellings[i]] : outcome.classes.of_text[site][own.spellings[i]]);
  }
  if (regression) {
    const auto [low, high] = std::ranges::minmax(labels, {}, &std::pair<RowId, double>::second);
    placed.offset = std::midpoint(low.second, high.second);
    placed.unit = high.second > low.second ? high.second - low.second : 1;
  }

  std::vector<math::NodeLabel> on_nodes;
  on_nodes.reserve(labels.size());
  for (const auto& [node, label] : labels)
    on_nodes.push_back(
        {node, regression ? 0 : std::int32_t(label), regression ? float((label - placed.offset) / placed.unit) : 1});
  placed.given = math::average_labels(std::move(on_nodes), regression ? 1 : std::ssize(outcome.classes.names));
  return placed;
}

std::vector<double> class_shares(const config::Cluster& cluster, const io::Classes& classes) {
  const auto& stated = cluster.propagation.class_shares;
  if (stated.empty()) return {};
  std::vector<double> shares(classes.names.size());
  for (const auto& [name, share] : stated) {
    const auto found = std::ranges::find(classes.names, io::value_key(name), io::value_key);
    if (found == classes.names.end())
      throw InputError("{}: propagation.class_shares names {}, which no label does; correct or remove it",
                       cluster.file.string(), io::quote(name));
    shares[found - classes.names.begin()] = share;
  }
  if (const auto missing = std::ranges::find(shares, 0); missing != shares.end())
    throw InputError("{}: propagation.class_shares lacks the class {}; give every class a share", cluster.file.string(),
                     io::quote(classes.names[missing - shares.begin()]));
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace labelmesh::pipeline
