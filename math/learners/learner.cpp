#include "math/learners/learner.hpp"

#include <algorithm>

#include "math/columns.hpp"

namespace labelmesh::math {
namespace {

/// The work grows with the examples times the classes.
constexpr Index most_targets = 20'000;

template <class Model>
Fitted<Learner> fit_some(const LabelledSet& examples) {
  const Index classes = examples.targets.cols();
  const Index most = std::min(Model::most_examples, std::max(most_targets / classes, 4 * classes));
  // A few large blocks must not take all places, so each brings only some of its rows.
  const Index of_a_block = examples.count() > most ? most / (2 * fewest_blocks) : most;
  std::vector<Index> taken(std::ranges::max(examples.blocks) + 1);
  std::vector<RowId> thinned;
  for (RowId i = 0; i < examples.count(); ++i)
    if (taken[examples.blocks[i]]++ < of_a_block) thinned.push_back(i);
  const LabelledSet some = examples.subset(thinned);
  const std::vector<RowId> used = first_blocks(some.blocks, most).kept;
  auto [model, of_used] = Model::fit(some.subset(used));

  // The model has never seen the other blocks. A row that was left out of a block it has seen gets no prediction.
  Matrix held_out = Matrix::Constant(examples.count(), classes, NAN);
  for (std::size_t i = 0; i < used.size(); ++i) {
    held_out.row(thinned[used[i]]) = of_used.row(Index(i));
    taken[some.blocks[used[i]]] = 0;
  }
  std::vector<RowId> unseen;
  for (RowId i = 0; i < examples.count(); ++i)
    if (taken[examples.blocks[i]] > 0) unseen.push_back(i);
  if (!unseen.empty()) held_out(unseen, Eigen::all) = model.predict(gather_rows(examples.rows, unseen));
  return {std::move(model), std::move(held_out)};
}

}  // namespace

std::string name_of(const Learner& learner) {
  return std::visit([](const auto& model) { return model.name; }, learner);
}

float sharpness_of(const Learner& learner) {
  return std::visit([](const auto& model) { return model.sharpness; }, learner);
}

Matrix predict(const Learner& learner, const MatrixView& rows) {
  return std::visit([&](const auto& model) { return model.predict(rows); }, learner);
}

Fitted<Learner> fit(const Learner& blank, const LabelledSet& examples) {
  return std::visit([&]<class Model>(const Model&) { return fit_some<Model>(examples); }, blank);
}

}  // namespace labelmesh::math
