#include "math/learners/trees.hpp"

#include <algorithm>
#include <array>

#include "math/columns.hpp"
#include "math/graph/targets.hpp"
#include "math/random.hpp"

namespace labelmesh::math {
namespace {

constexpr Index tree_folds = 5;
constexpr std::size_t cuts_tried = 3;

/// Grows trees until their leaves are pure. The squared error of class indicators is Gini's impurity, so one
/// criterion serves classes and values.
class Grower {
 public:
  Grower(const LabelledSet& examples, Trees& trees)
      : trees_(trees),
        cells_(examples.rows.transpose()),
        order_(row_range(0, cells_.rows())),
        sums_(trees.outputs),
        bins_(trees.outputs) {
    const Vector weights = examples.precisions();
    for (Index i = 0; i < examples.count(); ++i) {
      Label& label = labels_.emplace_back(Label{.weight = weights[i]});
      label.value = examples.targets.row(i).maxCoeff(&label.output);
    }
    // Values gain more than classes do from a close look at each column.
    const auto inputs = double(cells_.rows());
    columns_tried_ = Index(std::ceil((examples.is_regression() ? 0.7 : 0.4) * std::min(inputs, 8 * std::sqrt(inputs))));
  }

  /// Nodes are numbered level by level, so the members of each wait in a queue.
  void grow(std::vector<RowId> members) {
    const auto root = RowId(trees_.next.size());
    trees_.roots.push_back(root);
    std::vector<std::span<RowId>> waiting{members};
    for (RowId node = 0; node < waiting.size(); ++node, trees_.leaves.end_row()) {
      const std::span<RowId> here = waiting[node];
      const Split split = add_up(here) ? best_split(here) : Split();
      trees_.columns.push_back(split.column);
      trees_.cuts.push_back(split.cut);
      trees_.next.push_back(root + (split.cut == INFINITY ? node : RowId(waiting.size())));
      if (split.cut == INFINITY) {
        for (const RowId output : present_) trees_.leaves.entries.push_back({output, sums_[output] / weight_});
        continue;
      }
      const auto above =
          std::partition(here.begin(), here.end(), [&](RowId i) { return cells_(split.column, i) <= split.cut; });
      waiting.emplace_back(here.begin(), above);
      waiting.emplace_back(above, here.end());
    }
  }

  Random random{1};

 private:
  struct Label {
    RowId output = 0;
    float value = 0;
    float weight = 0;
  };

  struct Split {
    RowId column = 0;
    float cut = INFINITY;
    float score = -1;
  };

  /// For each cut, a sum over the members below it. The last place is idle.
  using Below = Eigen::Array4f;

  /// Takes the node's totals, and returns whether its targets differ.
  bool add_up(std::span<const RowId> members) {
    for (const RowId output : std::exchange(present_, {})) sums_[output] = 0;
    weight_ = 0;
    bool mixed = false;
    for (const RowId i : members) {
      const auto [output, value, weight] = labels_[i];
      if (std::ranges::find(present_, output) == present_.end()) present_.push_back(output);
      sums_[output] += weight * value;
      weight_ += weight;
      mixed |= output != labels_[members.front()].output || value != labels_[members.front()].value;
    }
    return mixed;
  }

  Split best_split(std::span<const RowId> members) {
    Split best;
    for (Index drawn = 0, tried = 0; drawn < cells_.rows() && tried < columns_tried_; ++drawn) {
      // One draw gives the column and the cuts, 16 bits each.
      const auto draws = std::bit_cast<std::array<std::uint16_t, 4>>(random());
      std::swap(order_[drawn], order_[drawn + draws.back() % (cells_.rows() - drawn)]);
      const float* cells = &cells_(order_[drawn], 0);
      float low = INFINITY;
      float high = -INFINITY;
      for (const RowId i : members) {
        low = std::min(low, cells[i]);
        high = std::max(high, cells[i]);
      }
      // A mean that was rounded at another site may differ from an equal value in its last bits.
      if (!(high - low > 1e-5F * std::max(-low, high))) continue;
      ++tried;
      const Below cuts = low + (high - low) * (Below(draws[0], draws[1], draws[2], 0) / 66'000);
      const Below scores = scores_of(members, cells, cuts);
      for (Index c = 0; c < Index(cuts_tried); ++c)
        if (scores[c] > best.score && cuts[c] < high) best = {order_[drawn], cuts[c], scores[c]};
    }
    return best;
  }

  /// Σ sum² / weight over both sides and all outputs, which rises as the squared error falls.
  Below scores_of(std::span<const RowId> members, const float* cells, const Below& cuts) {
    for (const RowId output : present_) bins_[output].setZero();
    Below weights = Below::Zero();
    for (const RowId i : members) {
      const Label& label = labels_[i];
      Below is_below;
      for (Index c = 0; c < is_below.size(); ++c) is_below[c] = cells[i] <= cuts[c] ? label.weight : 0;
      weights += is_below;
      bins_[label.output] += label.value * is_below;
    }
    Below below = Below::Zero();
    Below above = Below::Zero();
    for (const RowId output : present_) {
      below += bins_[output].square();
      above += (sums_[output] - bins_[output]).square();
    }
    return below / weights + above / (weight_ - weights).max(1e-6F);
  }

  Trees& trees_;
  Matrix cells_;  ///< a row for each column of the examples
  std::vector<Label> labels_;
  std::vector<RowId> order_;  ///< of the columns, shuffled as they are drawn
  Index columns_tried_ = 0;

  // Of the node at hand.
  std::vector<RowId> present_;  ///< the outputs that its members have
  std::vector<float> sums_;
  float weight_ = 0;
  std::vector<Below> bins_;
};

}  // namespace

Fitted<Trees> Trees::fit(const LabelledSet& examples) {
  Fitted<Trees> fitted{{.outputs = examples.targets.cols()}, Matrix::Zero(examples.count(), examples.targets.cols())};
  Grower grower(examples, fitted.model);
  // With many examples each tree is surer, and dearer.
  const Index rounds = std::clamp<Index>(20'000 / examples.count(), 12, 40);
  std::vector<RowId> numbers = examples.blocks;
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  std::vector<RowId> place(numbers.back() + 1);
  std::vector<RowId> shuffled(examples.count());
  for (Index round = 0; round < rounds; ++round) {
    std::ranges::shuffle(numbers, grower.random);
    for (RowId i = 0; i < numbers.size(); ++i) place[numbers[i]] = i;
    std::ranges::transform(examples.blocks, shuffled.begin(), [&](RowId block) { return place[block]; });
    for (Index fold = 0; fold < tree_folds; ++fold) {
      const auto [kept, held] = split_blocks(shuffled, fold, tree_folds);
      grower.grow(kept);
      Matrix sums = gather_rows(fitted.held_out, held);
      fitted.model.add_tree(fitted.model.roots.back(), gather_rows(examples.rows, held), sums);
      fitted.held_out(held, Eigen::all) = sums;
    }
  }
  fitted.held_out /= float(rounds);
  return fitted;
}

void Trees::add_tree(RowId root, const MatrixView& rows, MatrixSpan sums) const {
  // Rows descend side by side, so that no step waits for the one before it, and none is a branch.
  std::array<RowId, 16> nodes{};
  for (Index first = 0; first < rows.rows(); first += std::ssize(nodes)) {
    const Index count = std::min(std::ssize(nodes), rows.rows() - first);
    nodes.fill(root);
    for (RowId moved = 1; std::exchange(moved, 0) != 0;)
      for (Index i = 0; i < count; ++i) {
        const RowId node = nodes[i];
        nodes[i] = next[node] + RowId(rows(first + i, columns[node]) > cuts[node]);
        moved |= nodes[i] ^ node;
      }
    for (Index i = 0; i < count; ++i)
      for (const Entry& mean : leaves.row(nodes[i])) sums(first + i, mean.column) += mean.value;
  }
}

Matrix Trees::predict(const MatrixView& rows) const {
  Matrix sums = Matrix::Zero(rows.rows(), outputs);
  for (const RowId root : roots) add_tree(root, rows, sums);
  return sums / float(roots.size());
}

bool Trees::fits(Index inputs, Index wanted_outputs) const {
  const std::size_t nodes = next.size();
  bool sound = outputs == wanted_outputs && !roots.empty() && std::ranges::max(roots) < nodes &&
               columns.size() == nodes && cuts.size() == nodes && leaves.is_sound(Index(nodes), outputs);
  for (RowId node = 0; sound && node < nodes; ++node)
    sound = columns[node] < inputs &&
            (next[node] == node ? cuts[node] == INFINITY : next[node] > node && next[node] < nodes - 1);
  return sound;
}

}  // namespace labelmesh::math
