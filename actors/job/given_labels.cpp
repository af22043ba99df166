#include "actors/job/given_labels.hpp"

#include <numeric>

#include "io/data/text.hpp"

namespace labelmesh::actors {

io::Classes check_labels(const config::Cluster& cluster, const Completion& completion) {
  io::require_unlabelled_rows(completion.labels);
  const bool any = std::ranges::any_of(completion.labels, [](const auto& site) { return !site.rows.empty(); });
  if (cluster.job.task == config::Task::regression && any) return {};
  return io::agree_on_classes(completion.labels);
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
    for (std::size_t i = 0; i < own.rows.size(); ++i)
      labels.emplace_back(outcome.neighbourhood->node_of_row[first_row + own.rows[i]],
                          regression ? own.values[own.spellings[i]] : outcome.classes.of_text[site][own.spellings[i]]);
  }
  std::ranges::sort(labels);
  if (regression) {
    const auto [low, high] = std::ranges::minmax(labels, {}, &std::pair<RowId, double>::second);
    placed.offset = std::midpoint(low.second, high.second);
    placed.unit = high.second > low.second ? high.second - low.second : 1;
  }

  auto& [nodes, values] = placed.given;
  for (const auto& label : labels)
    if (nodes.empty() || nodes.back() != label.first) nodes.push_back(label.first);
  values = Matrix::Zero(std::ssize(nodes), regression ? 1 : std::ssize(outcome.classes.names));
  auto label = labels.begin();
  for (Index i = 0; i < values.rows(); ++i) {
    float count = 0;
    for (; label != labels.end() && label->first == nodes[i]; ++label, ++count)
      values(i, regression ? 0 : Index(label->second)) +=
          regression ? float((label->second - placed.offset) / placed.unit) : 1;
    values.row(i) /= count;
  }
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

}  // namespace labelmesh::actors
