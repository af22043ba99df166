#include "math/graph/gaps.hpp"

#include <algorithm>

#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

/// A component first looks for others in so many cells around each of its own.
constexpr Index cells_searched_for_gaps = 32;

/// The nodes that one cell has of one component. The search compares the centres of these, and only then nodes.
struct Fragment {
  RowId component;
  RowId cell;
  std::vector<RowId> nodes;
};

struct FragmentPair {
  float squared_distance;
  RowId other_component;
  RowId own;
  RowId other;

  bool operator<(const FragmentPair& pair) const { return squared_distance < pair.squared_distance; }
};

using Point = std::remove_const_t<Matrix::ConstRowXpr>;

class GapSearch {
 public:
  GapSearch(const Matrix& points, const PointIndex& index, std::span<const RowId> component)
      : points_(points), index_(index) {
    for (RowId cell = 0; cell < index.cells.count(); ++cell) {
      std::vector<RowId> nodes = row_range(index.cells.starts[cell], index.cells.size(cell));
      std::ranges::stable_sort(nodes, {}, [&](RowId node) { return component[node]; });
      for (const RowId node : nodes) {
        if (node == nodes.front() || fragments_.back().component != component[node])
          fragments_.push_back({component[node], cell});
        fragments_.back().nodes.push_back(node);
      }
      first_of_cell_.push_back(fragments_.size());
    }
    centres_.setZero(std::ssize(fragments_), points.cols());
    std::vector<RowId> place(component.size(), ~RowId{0});
    for (RowId each = 0; each < fragments_.size(); ++each) {
      const Fragment& fragment = fragments_[each];
      for (const RowId node : fragment.nodes) centres_.row(each) += point(node) / float(fragment.nodes.size());
      if (place[fragment.component] == ~RowId{0}) {
        place[fragment.component] = of_component_.size();
        of_component_.emplace_back();
      }
      of_component_[place[fragment.component]].push_back(each);
    }
  }

  Index components() const { return std::ssize(of_component_); }

  std::vector<Gap> gaps_of(Index component, Index count) const {
    std::vector<FragmentPair> pairs;
    for (const RowId own : of_component_[component])
      for (const RowId cell : index_.cells.near.row(fragments_[own].cell)
                                  .head(std::min(cells_searched_for_gaps, index_.cells.near.cols())))
        offer(own, first_of_cell_[cell], first_of_cell_[cell + 1], count, pairs);
    // Only a component that fills all those cells comes here, and there can be few such.
    if (pairs.empty())
      for (const RowId own : of_component_[component]) offer(own, 0, fragments_.size(), count, pairs);
    std::vector<Gap> gaps(pairs.size());
    std::ranges::transform(pairs, gaps.begin(), [&](const FragmentPair& pair) { return narrowest(pair); });
    std::ranges::stable_sort(gaps, {}, &Gap::width);
    return gaps;
  }

 private:
  Point point(RowId node) const { return points_.row(index_.row_of_node[node]); }

  /// Keeps in `best`, in order, the nearest pair of fragments for each of the `count` nearest other components.
  void offer(RowId own, RowId first, RowId end, Index count, std::vector<FragmentPair>& best) const {
    for (RowId other = first; other < end; ++other) {
      const RowId component = fragments_[other].component;
      if (component == fragments_[own].component) continue;
      const FragmentPair pair{(centres_.row(own) - centres_.row(other)).squaredNorm(), component, own, other};
      if (std::ssize(best) == count && !(pair < best.back())) continue;
      if (const auto same = std::ranges::find(best, component, &FragmentPair::other_component); same != best.end()) {
        if (!(pair < *same)) continue;
        best.erase(same);
      }
      best.insert(std::upper_bound(best.begin(), best.end(), pair), pair);
      if (std::ssize(best) > count) best.pop_back();
    }
  }

  RowId nearest_node(RowId fragment, const Point& to) const {
    return std::ranges::min(fragments_[fragment].nodes, {},
                            [&](RowId node) { return (point(node) - to).squaredNorm(); });
  }

  /// By alternating projection.
  Gap narrowest(const FragmentPair& pair) const {
    const RowId to = nearest_node(pair.other, point(nearest_node(pair.own, centres_.row(pair.other))));
    const RowId from = nearest_node(pair.own, point(to));
    return {from, to, (point(from) - point(to)).norm()};
  }

  const Matrix& points_;
  const PointIndex& index_;
  std::vector<Fragment> fragments_;
  std::vector<RowId> first_of_cell_{0};
  std::vector<std::vector<RowId>> of_component_;
  Matrix centres_;
};

}  // namespace

std::vector<std::vector<Gap>> nearest_components(const Matrix& points, const PointIndex& index,
                                                 std::span<const RowId> component, Index count) {
  const GapSearch search(points, index, component);
  std::vector<std::vector<Gap>> gaps(search.components());
  parallel_for(search.components(), 16, [&](Index first, Index some) {
    for (Index each = first; each < first + some; ++each) gaps[each] = search.gaps_of(each, count);
  });
  return gaps;
}

}  // namespace labelmesh::math
