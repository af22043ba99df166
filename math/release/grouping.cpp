#include "math/release/grouping.hpp"

#include <algorithm>
#include <cfloat>
#include <numeric>

#include <boost/sort/spreadsort/float_sort.hpp>

#include "math/columns.hpp"
#include "math/graph/point_index.hpp"
#include "math/graph/repeats.hpp"
#include "math/graph/weights.hpp"
#include "math/kernels/product.hpp"
#include "math/kernels/release.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

constexpr Index grouping_neighbours = 10;
constexpr double grouping_recall = 0.95;

/// The groups so far, each with its mean and its number of subjects.
class Grouping {
 public:
  Grouping(Matrix points, std::span<const RowId> sizes, Index least)
      : points_(std::move(points)), subjects_(sizes), least_(least), group_of_(points_.rows()) {
    gather_copies();
  }

  Partition run() {
    // Groups whose neighbours all lie within them need a search among the means.
    for (bool first = true; *std::ranges::min_element(sizes_) < least_; first = false) {
      search(first);
      while (merge_round()) {
      }
    }
    for (int step = 0; step < 2 && near_.size() > 0; ++step) move_to_nearer_means();
    return std::move(members_);
  }

 private:
  /// Of a merge, or of a point's move.
  struct Offer {
    float cost;
    RowId from, to;
  };

  /// The groups of some points' neighbours, each once, with their distances from a place.
  class NearGroups {
   public:
    explicit NearGroups(const Grouping& grouping) : grouping_(grouping), seen_(grouping.means_.rows()) {}

    /// The points' own group comes first.
    void find(std::span<const RowId> points, const float* place) {
      groups.resize(1 + points.size() * grouping_.near_.cols());
      std::size_t count = 0;
      const auto add = [&](RowId point) {
        groups[count] = grouping_.group_of_[point];
        count += std::exchange(seen_[groups[count]], 1) == 0;
      };
      add(points.front());
      for (const RowId point : points) std::ranges::for_each(grouping_.near_.row(point), add);
      groups.resize(count);
      for (const RowId group : groups) seen_[group] = 0;
      distances.resize(count);
      squared_distances(place, grouping_.means_, groups, distances.data());
    }

    std::vector<RowId> groups;
    std::vector<float> distances;

   private:
    const Grouping& grouping_;
    std::vector<std::uint8_t> seen_;
  };

  static void sort_by_cost(std::vector<Offer>& offers) {
    std::erase_if(offers, [](const Offer& offer) { return offer.cost == INFINITY; });
    boost::sort::spreadsort::float_sort(
        offers.begin(), offers.end(),
        [](const Offer& offer, unsigned shift) { return std::bit_cast<std::int32_t>(offer.cost) >> shift; },
        [](const Offer& a, const Offer& b) { return a.cost < b.cost; });
  }

  /// Equal points fill groups among themselves first.
  void gather_copies() {
    const std::vector<RowId> first_copy = first_copies(points_);
    std::vector<RowId> left(points_.rows());
    for (RowId point = 0; point < points_.rows(); ++point) left[first_copy[point]] += subjects_[point];
    std::vector<RowId> open(points_.rows());
    for (RowId point = 0; point < points_.rows(); ++point) {
      const RowId first = first_copy[point];
      if (first == point || (sizes_[open[first]] >= least_ && left[first] >= least_)) {
        open[first] = sizes_.size();
        sizes_.push_back(0);
      }
      sizes_[group_of_[point] = open[first]] += subjects_[point];
      left[first] -= subjects_[point];
    }
    take_means(std::ssize(sizes_));
  }

  void take_means(Index groups) {
    members_ = Partition::of(group_of_, groups);
    sizes_.assign(groups, 0);
    for (RowId point = 0; point < points_.rows(); ++point) sizes_[group_of_[point]] += subjects_[point];
    SparseMatrix averaging{members_.starts};
    averaging.entries.reserve(members_.items.size());
    for (const RowId point : members_.items)
      averaging.entries.push_back({point, float(subjects_[point]) / float(sizes_[group_of_[point]])});
    means_ = product(averaging, points_);
  }

  /// Gives each point, as its neighbours, a member of each of the groups nearest to its own.
  void search(bool first) {
    const PointIndex index(means_, 1);
    const Candidates found = index.neighbours(grouping_neighbours, grouping_recall);
    std::vector<RowId> last_copy(index.row_of_node.size());
    for (RowId group = 0; group < means_.rows(); ++group) last_copy[index.node_of_row[group]] = group;
    near_.resize(points_.rows(), found.cols() + 1);
    for (RowId point = 0; point < points_.rows(); ++point) {
      const RowId node = index.node_of_row[group_of_[point]];
      for (Index e = 0; e < found.cols(); ++e)
        near_(point, e) = members_[index.row_of_node[point_of(found(node, e))]].front();
      const RowId equal = last_copy[node] == group_of_[point] ? index.row_of_node[node] : last_copy[node];
      near_(point, found.cols()) = members_[equal].front();
    }
    if (first) draw_together(index, found);
  }

  /// A few steps of a lazy walk on the neighbour graph. Among few points, it would soon cross from class to class.
  void draw_together(const PointIndex& index, const Candidates& neighbours) {
    const auto steps = std::min<Index>(6, std::lround(2 * std::log2(double(neighbours.rows()) / 500)));
    if (steps <= 0) return;
    const SparseMatrix edges = neighbour_weights(neighbours);
    SparseMatrix walk;
    walk.entries.reserve(edges.entries.size() + edges.rows());
    for (Index node = 0; node < edges.rows(); ++node) {
      float degree = 0;
      for (const Entry& edge : edges.row(node)) degree += edge.value;
      for (const Entry& edge : edges.row(node)) walk.entries.push_back({edge.column, edge.value / (2 * degree)});
      walk.entries.push_back({RowId(node), 0.5});
      walk.end_row();
    }
    Matrix places = gather_rows(means_, index.row_of_node);
    for (int step = 0; step < steps; ++step) places = product(walk, places);
    for (RowId point = 0; point < points_.rows(); ++point)
      points_.row(point) = places.row(index.node_of_row[group_of_[point]]);
    take_means(means_.rows());
  }

  float ward_cost(RowId a, RowId b, float squared_distance) const {
    const float weight = float(sizes_[a]) * float(sizes_[b]) / float(sizes_[a] + sizes_[b]);
    // A full group gains nothing by growing, and two small ones may make a further group.
    return weight * squared_distance * (sizes_[b] >= least_ ? 1.5F : 1);
  }

  /// The cheapest merges of each small group.
  std::vector<Offer> offers() const {
    constexpr Index kept = 3;
    std::vector<Offer> all(kept * means_.rows(), {INFINITY, 0, 0});
    parallel_for(means_.rows(), 16384, [&](Index first, Index count) {
      NearGroups near(*this);
      for (RowId group = first; group < first + count; ++group) {
        if (sizes_[group] >= least_) continue;
        near.find(members_[group], means_.row(group).data());
        for (std::size_t i = 1; i < near.groups.size(); ++i) {
          Offer offer{std::min(FLT_MAX, ward_cost(group, near.groups[i], near.distances[i])), group, near.groups[i]};
          if (offer.cost >= all[kept * group + kept - 1].cost) continue;
          for (Offer& place : std::span(all).subspan(kept * group, kept))
            if (offer.cost < place.cost) std::swap(offer, place);
        }
        // If its best partner is taken, a group had better wait than join one that is much farther away.
        for (Index i = 1; i < kept; ++i)
          if (all[kept * group + i].cost > 2 * all[kept * group].cost) all[kept * group + i].cost = INFINITY;
      }
    });
    sort_by_cost(all);
    return all;
  }

  /// Merges disjoint pairs, the cheapest first. The dearest offers wait for the next round, which may bring better.
  bool merge_round() {
    const std::vector<Offer> cheapest_first = offers();
    if (cheapest_first.empty()) return false;
    std::vector<RowId> into = row_range(0, means_.rows());
    std::vector<std::uint8_t> taken(means_.rows());
    const std::size_t waiting = cheapest_first.size() > 64 ? cheapest_first.size() / 5 : 0;
    for (const auto& [cost, from, to] : std::span(cheapest_first).first(cheapest_first.size() - waiting)) {
      // Many may join a full group at once, or one that is near to all would take a round for each.
      if (taken[from] || (taken[to] && (sizes_[to] < least_ || rounds_ < patient_rounds))) continue;
      into[from] = to;
      taken[from] = taken[to] = 1;
    }
    ++rounds_;
    std::vector<RowId> number(into.size());
    RowId groups = 0;
    for (RowId group = 0; group < into.size(); ++group)
      if (into[group] == group) number[group] = groups++;
    for (RowId& group : group_of_) group = number[into[group]];
    take_means(groups);
    return true;
  }

  /// A step of k-means among the groups of a point's neighbours. The points that gain most go first.
  void move_to_nearer_means() {
    std::vector<Offer> moves(points_.rows(), {INFINITY, 0, 0});
    parallel_for(points_.rows(), 16384, [&](Index first, Index count) {
      NearGroups near(*this);
      for (RowId point = first; point < first + count; ++point) {
        if (sizes_[group_of_[point]] < least_ + subjects_[point]) continue;
        near.find({&point, 1}, points_.row(point).data());
        const auto best = std::ranges::min_element(near.distances) - near.distances.begin();
        if (best > 0) moves[point] = {near.distances[best] - near.distances[0], point, near.groups[best]};
      }
    });
    sort_by_cost(moves);
    for (const auto& [cost, point, to] : moves)
      if (RowId& from = sizes_[group_of_[point]]; from >= least_ + subjects_[point]) {
        from -= subjects_[point];
        sizes_[group_of_[point] = to] += subjects_[point];
      }
    take_means(means_.rows());
  }

  static constexpr int patient_rounds = 6;

  Matrix points_;
  std::span<const RowId> subjects_;
  Index least_;
  std::vector<RowId> group_of_;
  Partition members_;
  std::vector<RowId> sizes_;
  Matrix means_;
  Eigen::Matrix<RowId, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> near_;  ///< of each point
  int rounds_ = 0;
};

}  // namespace

Partition group_points(Matrix points, std::span<const RowId> sizes, Index least) {
  if (std::accumulate(sizes.begin(), sizes.end(), Index{0}) < least) return {};
  return Grouping(std::move(points), sizes, least).run();
}

}  // namespace labelmesh::math
