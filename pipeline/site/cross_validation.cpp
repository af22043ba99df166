#include "pipeline/site/cross_validation.hpp"

#include <unordered_map>

#include "io/bytes.hpp"
#include "math/columns.hpp"
#include "math/graph/targets.hpp"
#include "math/graph/weights.hpp"
#include "math/learners/near_copies.hpp"
#include "math/parallel.hpp"

namespace labelmesh::pipeline {
namespace {

/// The site's own examples, and then the others'. Their blocks are not yet set.
math::LabelledSet gather_examples(const OwnLabels& own, std::span<const LabelledMeans> others,
                                  const LabelTargets& targets) {
  Index count = own.inputs.rows();
  for (const LabelledMeans& site : others) count += site.rows.rows();
  math::LabelledSet all{Matrix(count, own.inputs.cols()), Matrix::Zero(count, targets.outputs()), Vector::Ones(count)};
  const auto add = [&](const auto& row, math::NodeLabel target, bool blurred) {
    all.rows.row(std::ssize(all.blurred)) = row;
    all.targets(std::ssize(all.blurred), target.column) = target.value;
    all.blurred.push_back(blurred);
  };
  std::unordered_map<std::uint64_t, float> rows_of_subject;
  for (const OwnLabels::Label& label : own.labels) ++rows_of_subject[label.subject];
  for (Index i = 0; i < own.inputs.rows(); ++i) {
    add(own.inputs.row(i), own.labels[i].target, own.blurred);
    if (own.labels[i].subject != 0) all.weights[i] /= rows_of_subject[own.labels[i].subject];
  }
  for (const LabelledMeans& site : others) {
    const Index labels = targets.is_regression() ? std::ssize(site.values) : std::ssize(site.classes);
    if (labels != site.rows.rows() || (labels > 0 && site.rows.cols() != all.rows.cols()) || !site.rows.allFinite())
      throw std::runtime_error("a site's labelled groups do not fit; install the same labelmesh on all hosts");
    for (Index i = 0; i < labels; ++i)
      add(site.rows.row(i),
          targets.is_regression() ? targets.of_value(0, site.values[i]) : targets.of_class(0, site.classes[i]),
          !site.of_rows);
  }
  return all;
}

/// A shuffle that depends on the examples alone, and not on the order of the site's file.
std::vector<RowId> order_by_content(const math::LabelledSet& examples) {
  std::vector<std::uint64_t> hashes(examples.count());
  const auto bytes = [](const Matrix& cells, Index row) {
    return io::ByteView(reinterpret_cast<const std::uint8_t*>(cells.row(row).data()), cells.cols() * sizeof(float));
  };
  for (Index i = 0; i < examples.count(); ++i)
    hashes[i] = io::checksum(bytes(examples.rows, i), io::checksum(bytes(examples.targets, i)));
  std::vector<RowId> order = math::row_range(0, examples.count());
  std::ranges::stable_sort(order, {}, [&](RowId i) { return hashes[i]; });
  return order;
}

/// Joins the rows of a subject, and near copies. The blocks are numbered as they first appear in `order`.
std::vector<RowId> find_blocks(const math::LabelledSet& examples, const OwnLabels& own, const Matrix& open,
                               std::span<const RowId> order) {
  math::Components joined(examples.count());
  std::unordered_map<std::uint64_t, RowId> first_of_subject;
  for (RowId i = 0; i < own.labels.size(); ++i)
    if (own.labels[i].subject != 0)
      joined.join(first_of_subject.try_emplace(own.labels[i].subject, i).first->second, i);
  std::vector<RowId> exact;
  std::ranges::copy_if(order, std::back_inserter(exact), [&](RowId i) { return !examples.blurred[i]; });
  if (examples.rows.cols() > 0)
    for (const auto& [a, b] : math::near_copies(math::gather_rows(examples.rows, exact), open))
      joined.join(exact[a], exact[b]);

  std::unordered_map<RowId, RowId> numbers;
  std::vector<RowId> blocks(examples.count());
  for (const RowId i : order) blocks[i] = numbers.try_emplace(joined.root(i), numbers.size()).first->second;
  return blocks;
}

/// The server has held out each node's labels together. Those of other subjects in the group may still speak for a
/// label. A block that also has a label in another node was not held out whole, and gets no votes.
Matrix held_out_votes(const OwnLabels& own, const math::LabelledSet& examples, const messages::HeldOutGroups& held,
                      Index columns) {
  struct Block {
    RowId first;
    Index rows = 0;
    bool one_node = true;
  };
  std::unordered_map<RowId, Block> blocks;
  const auto own_count = RowId(own.labels.size());
  for (RowId i = 0; i < examples.count(); ++i) {
    Block& block = blocks.try_emplace(examples.blocks[i], Block{i}).first->second;
    ++block.rows;
    block.one_node &= (i < own_count && own.labels[i].group == own.labels[block.first].group) ||
                      (examples.rows.cols() > 0 && examples.rows.row(i) == examples.rows.row(block.first));
  }
  Matrix votes = Matrix::Zero(own_count, columns);
  for (RowId i = 0; i < own_count; ++i) {
    const auto& [target, group, subject, fair] = own.labels[i];
    const Block& block = blocks.at(examples.blocks[i]);
    if (group >= held.scores.rows() || held.scores.row(group).empty() || !block.one_node) continue;
    if (block.rows == 1) {
      for (const math::Entry& label : held.labels.row(group)) votes(i, label.column) += label.value;
      votes(i, target.column) -= target.value;
      if (examples.is_regression() && --votes(i, math::weight_column) < 0.5F) votes.row(i).setZero();
      if (!examples.is_regression()) votes.row(i) = votes.row(i).array().round().max(0);
    }
    for (const math::Entry& score : held.scores.row(group)) votes(i, score.column) += score.value;
  }
  return votes;
}

}  // namespace

math::HeldOutRows cross_validate(const OwnLabels& own, std::span<const LabelledMeans> others, const Matrix& open,
                                 const messages::Brief& brief, const LabelTargets& targets, math::Ensemble& ensemble) {
  math::LabelledSet examples = gather_examples(own, others, targets);
  const std::vector<RowId> order = order_by_content(examples);
  examples.blocks = find_blocks(examples, own, open, order);

  const Index own_count = own.inputs.rows();
  const Matrix votes = held_out_votes(own, examples, brief.held_out,
                                      targets.is_regression() ? Index(math::value_columns) : targets.outputs());
  math::HeldOutRows held{{ensemble.graph_scores(votes, brief.held_out.slope)},
                         examples.targets.topRows(own_count),
                         {examples.blocks.begin(), examples.blocks.begin() + own_count}};
  for (const OwnLabels::Label& label : own.labels) held.fair.push_back(label.fair);
  if (brief.examples.empty()) return held;

  std::vector<math::Learner> learners = math::Learners::blanks();
  held.scores.resize(1 + learners.size(), Matrix::Constant(own_count, targets.outputs(), NAN));
  if (examples.count() == 0 || std::ranges::max(examples.blocks) + 1 < math::fewest_blocks) return held;
  const math::LabelledSet shuffled = examples.subset(order);
  ensemble.label_mean = shuffled.mean_target();
  math::parallel_for(std::ssize(learners), 1, [&](Index place, Index) {
    auto [learner, held_out] = math::fit(learners[place], shuffled);
    learners[place] = std::move(learner);
    const Matrix scores = ensemble.learner_scores(learners[place], held_out);
    for (Index i = 0; i < scores.rows(); ++i)
      if (order[i] < own_count && !std::isnan(held_out(i, 0))) held.scores[1 + place].row(order[i]) = scores.row(i);
  });
  ensemble.learners = std::move(learners);
  return held;
}

}  // namespace labelmesh::pipeline
