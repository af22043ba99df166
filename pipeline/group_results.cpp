#include "pipeline/group_results.hpp"

#include <unordered_map>

namespace labelmesh::pipeline {
namespace {

/// Of each kind, for each site.
constexpr std::size_t review_length = 50;

/// Cuts the labelling of the nodes into the results for each site's groups.
class GroupResults {
 public:
  explicit GroupResults(const Outcome& outcome)
      : sites_(outcome.completion->labels),
        classes_(outcome.classes),
        graph_(*outcome.neighbourhood),
        labelling_(outcome.labelling),
        decision_(labelling_.decision) {
    for (const auto& site : sites_) first_rows_.push_back(first_rows_.back() + site.site_rows);
    for (std::uint32_t rank = 0; rank < decision_.suspects.size(); ++rank)
      suspicion_[decision_.suspects[rank].node] = rank;
    rank_by_worth();
  }

  io::SiteResult result(std::size_t site, bool of_rows) const {
    io::SiteResult result{.class_names = classes_.names, .review = worth_labelling_[site]};
    for (const RowId node : of_rows ? std::span<const RowId>() : nodes(site)) {
      result.classes.push_back(class_of(node));
      result.confidence.push_back(decision_.confidence[node]);
      if (!labelling_.values.empty()) result.values.push_back(labelling_.values[node]);
    }
    add_suspects(site, result.review);
    return result;
  }

 private:
  std::span<const RowId> nodes(std::size_t site) const {
    return std::span(graph_.node_of_row).subspan(first_rows_[site], sites_[site].site_rows);
  }

  std::int32_t class_of(RowId node) const {
    return decision_.classes.empty() ? labelling_.reached[node] - 1 : decision_.classes[node];
  }

  void rank_by_worth() {
    std::vector<RowId> order;
    for (RowId node = 0; node < decision_.worth.size(); ++node)
      if (decision_.worth[node] > 0) order.push_back(node);
    const auto end = order.begin() + std::min(order.size(), 20 * review_length * sites_.size());
    const auto place = [&](RowId node) { return std::pair(-decision_.worth[node], node); };
    std::ranges::nth_element(order, end, {}, place);
    std::ranges::sort(order.begin(), end, {}, place);
    worth_labelling_.resize(sites_.size());
    std::uint32_t rank = 0;
    for (const RowId node : std::span(order.begin(), end)) {
      const Index row = graph_.row_of_node[node];
      const auto site = std::ranges::upper_bound(first_rows_, row) - first_rows_.begin() - 1;
      if (worth_labelling_[site].size() < review_length)
        worth_labelling_[site].push_back({RowId(row - first_rows_[site]), -1, ++rank, decision_.confidence[node]});
    }
  }

  void add_suspects(std::size_t site, std::vector<io::ReviewItem>& review) const {
    const io::SiteLabels& own = sites_[site];
    std::vector<io::ReviewItem> items;
    for (std::size_t i = 0; i < own.rows.size() && !decision_.classes.empty(); ++i) {
      const auto found = suspicion_.find(nodes(site)[own.rows[i]]);
      if (found == suspicion_.end()) continue;
      const math::Suspect& suspect = decision_.suspects[found->second];
      if (suspect.suggested != classes_.of_text[site][own.spellings[i]])
        items.push_back({own.rows[i], suspect.suggested, found->second + 1, suspect.confidence});
    }
    std::ranges::sort(items, {}, [](const io::ReviewItem& item) { return std::pair(item.rank, item.row); });
    const auto same_group = [](const io::ReviewItem& a, const io::ReviewItem& b) { return a.row == b.row; };
    items.erase(std::unique(items.begin(), items.end(), same_group), items.end());
    review.insert(review.end(), items.begin(), items.begin() + std::min(items.size(), review_length));
  }

  const std::vector<io::SiteLabels>& sites_;
  const io::Classes& classes_;
  const Neighbourhood& graph_;
  const Labelling& labelling_;
  const math::Decision& decision_;
  std::vector<Index> first_rows_{0};
  std::unordered_map<RowId, std::uint32_t> suspicion_;
  std::vector<std::vector<io::ReviewItem>> worth_labelling_;
};

}  // namespace

std::vector<io::SiteResult> group_results(const Outcome& outcome) {
  const GroupResults all(outcome);
  std::vector<io::SiteResult> results;
  for (const SiteGroups& site : outcome.sites) results.push_back(all.result(results.size(), site.of_rows));
  return results;
}

}  // namespace labelmesh::pipeline
