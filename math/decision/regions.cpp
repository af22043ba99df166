#include "math/decision/regions.hpp"

#include <algorithm>
#include <numeric>

#include <Eigen/Cholesky>

#include "math/graph/coarsen.hpp"
#include "math/kernels/product.hpp"

namespace labelmesh::math {
namespace {

constexpr Index most_linked_regions = 300;

Index count_linked(const SparseMatrix& links) {
  Index linked = 0;
  for (Index i = 0; i < links.rows(); ++i) linked += !links.row(i).empty();
  return linked;
}

/// Groups of one: each unlabelled node by itself.
Aggregates singletons(const std::vector<std::uint8_t>& labelled) {
  Aggregates groups;
  for (const auto is_labelled : labelled) groups.of_node.push_back(is_labelled ? Aggregates::none : groups.count++);
  return groups;
}

}  // namespace

Regions::Regions(const SparseMatrix& weights, const Given& given, float survival) : survival_(survival) {
  const SparseMatrix links = gather(weights, given);
  grounding_.setConstant(count(), 1e-20F);
  for (const RowId node : given.nodes) {
    const auto first = std::ssize(contacts_.entries);
    for (const Entry& edge : weights.row(node)) {
      const RowId region = of(edge.column);
      if (region == none) continue;
      grounding_[region] += edge.value;
      const auto known = std::find_if(contacts_.entries.begin() + first, contacts_.entries.end(),
                                      [&](const Entry& contact) { return contact.column == region; });
      if (known == contacts_.entries.end())
        contacts_.entries.push_back({region, edge.value});
      else
        known->value += edge.value;
    }
    contacts_.end_row();
  }
  for (RowId node = 0; survival < 1 && node < weights.rows(); ++node)
    if (of(node) != none) grounding_[of(node)] += (1 / survival - 1) * degree_of(weights, node);
  invert(links);
  const Vector sizes = Vector::Map(sizes_.data(), count());
  reach_ = solve(sizes / sizes.sum());
}

/// Assigns the regions, and returns the weights between those that have neighbours.
SparseMatrix Regions::gather(const SparseMatrix& weights, const Given& given) {
  std::vector<std::uint8_t> labelled(weights.rows());
  for (const RowId node : given.nodes) labelled[node] = 1;
  const bool few = weights.rows() - std::ssize(given.nodes) <= most_linked_regions;
  std::vector<Aggregates> levels{few ? singletons(labelled) : aggregate(weights, labelled)};
  SparseMatrix links = coarse_weights(weights, levels.back());
  while (count_linked(links) > most_linked_regions) {
    levels.push_back(aggregate(links));
    links = coarse_weights(links, levels.back());
  }
  Aggregates& linked = levels.emplace_back();
  for (Index i = 0; i < links.rows(); ++i)
    linked.of_node.push_back(links.row(i).empty() ? Aggregates::none : linked.count++);

  // From the coarsest level down. What joined no group is cut off from the rest, and is a region by itself.
  RowId regions = linked.count;
  of_node_.resize(regions);
  std::iota(of_node_.begin(), of_node_.end(), 0);
  for (Index level = std::ssize(levels) - 1; level >= 0; --level) {
    std::vector<RowId> finer = levels[level].of_node;
    for (std::size_t i = 0; i < finer.size(); ++i)
      if (level > 0 || !labelled[i]) finer[i] = finer[i] == Aggregates::none ? regions++ : of_node_[finer[i]];
    of_node_ = std::move(finer);
  }
  sizes_.resize(regions);
  for (const RowId region : of_node_)
    if (region != none) ++sizes_[region];
  return coarse_weights(links, linked);
}

void Regions::invert(const SparseMatrix& links) {
  // Merging nodes removes the resistance inside a region, so the links between large regions are weakened to make up
  // for it. The slight leak keeps a component without labels from making the system singular.
  const Index linked = links.rows();
  if (linked == 0) return;
  const float mean_size = std::accumulate(sizes_.begin(), sizes_.begin() + linked, 0.F) / float(linked);
  const float weakening = std::clamp(1.2F / std::cbrt(mean_size), 0.1F, 1.F);
  constexpr float leak = 1e-5F;
  Eigen::MatrixXf system = grounding_.head(linked).asDiagonal();
  for (Index i = 0; i < linked; ++i)
    for (const Entry& link : links.row(i)) {
      system(link.column, i) -= weakening * link.value / 2;
      system(i, link.column) -= weakening * link.value / 2;
      system(i, i) += weakening * link.value * (1 + leak);
    }
  Eigen::MatrixXf root = Eigen::MatrixXf::Identity(linked, linked);
  system.llt().matrixL().solveInPlace(root);
  const Matrix rows = root;
  inverse_.resize(linked, linked);
  multiply_transposed(rows, rows, inverse_);
}

Matrix Regions::solve(Matrix sources) const {
  const Index linked = inverse_.rows();
  const Index alone = count() - linked;
  if (linked > 0) sources.topRows(linked) = product(inverse_, Packed::of(sources.topRows(linked)));
  sources.bottomRows(alone).array().colwise() /= grounding_.tail(alone).array();
  return sources;
}

float Regions::influence(std::span<const Entry> contacts, RowId region) const {
  const Index linked = inverse_.rows();
  float sum = 0;
  for (const Entry& contact : contacts)
    if (region < linked && contact.column < linked)
      sum += contact.value * inverse_(contact.column, region);
    else if (contact.column == region)
      sum += contact.value / grounding_[region];
  return sum;
}

float Regions::mean_influence(std::span<const Entry> contacts) const {
  float sum = 0;
  for (const Entry& contact : contacts) sum += contact.value * reach_[contact.column];
  return sum;
}

Matrix Regions::spread(const Matrix& values) const {
  Matrix sources = Matrix::Zero(count(), values.cols());
  for (Index label = 0; label < values.rows(); ++label)
    for (const Entry& contact : contacts_.row(label)) sources.row(contact.column) += contact.value * values.row(label);
  return solve(std::move(sources));
}

}  // namespace labelmesh::math
