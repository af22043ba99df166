#include <unordered_map>

#include "actors/job/stages.hpp"

namespace labelmesh::actors {
namespace {

/// Of each kind, for each site.
constexpr std::size_t review_length = 50;

/// Cuts the labelling of the nodes into each site's result.
class Delivery {
 public:
  explicit Delivery(const Outcome& outcome)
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

  io::SiteResult result(std::size_t site) const {
    io::SiteResult result{.class_names = classes_.names, .review = worth_labelling_[site]};
    for (const RowId node : nodes(site)) {
      result.classes.push_back(class_of(node));
      result.confidence.push_back(decision_.confidence[node]);
      if (!labelling_.values.empty()) result.values.push_back(labelling_.values[node]);
    }
    add_suspects(site, result.review);
    return result;
  }

  io::Json counts(std::size_t site) const {
    const io::SiteLabels& own = sites_[site];
    std::vector<Index> by_class(classes_.names.size());
    Index unreached = 0;
    for (const RowId node : nodes(site)) {
      if (class_of(node) < 0) ++unreached;
      if (class_of(node) >= 0 && !by_class.empty()) ++by_class[class_of(node)];
    }
    // A given label stays, whatever its node's class.
    for (std::size_t i = 0; i < own.rows.size() && !by_class.empty(); ++i) {
      --by_class[class_of(nodes(site)[own.rows[i]])];
      ++by_class[classes_.of_text[site][own.spellings[i]]];
    }
    return {{"rows", own.site_rows},
            {"given", own.rows.size()},
            {"propagated", own.site_rows - std::ssize(own.rows) - unreached},
            {"unreached", unreached},
            {"by_class", by_class}};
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
    std::ranges::sort(items, {}, &io::ReviewItem::rank);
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

io::Json deliver(JobContext& job, const Outcome& outcome) {
  // If a site has gone for good, the job must fail before any other has replaced its earlier labels.
  job.ask_clients(job.sites, [](std::size_t) { return messages::Echo{}; });
  const Delivery delivery(outcome);
  job.ask_sites<messages::Done>(job.sites.size(),
                                [&](std::size_t site) { return messages::Deliver{delivery.result(site)}; });
  io::Json sites = io::Json::array();
  for (std::size_t site = 0; site < job.sites.size(); ++site) {
    sites.push_back({{"name", job.sites[site]}});
    sites.back().update(delivery.counts(site));
  }
  return sites;
}

}  // namespace labelmesh::actors
