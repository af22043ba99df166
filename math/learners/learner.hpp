#pragma once

#include <string>
#include <variant>

#include "math/learners/gaussian_process.hpp"
#include "math/learners/linear.hpp"
#include "math/learners/trees.hpp"

namespace labelmesh::math {

/// What a supervised learner must offer. `predict` gives each row's class probabilities, or its value. The
/// probabilities' ratios to the classes' shares are about calibrated at the power `sharpness`. `fields` hands
/// each named member to a visitor, which stores or loads it, and `fits` checks a model that was loaded.
template <class Model>
concept Supervised = requires(const Model& model, const LabelledSet& examples, const Matrix& rows) {
  { Model::name } -> std::convertible_to<std::string>;
  { Model::most_examples } -> std::convertible_to<Index>;
  { Model::sharpness } -> std::convertible_to<float>;
  { Model::fit(examples) } -> std::same_as<Fitted<Model>>;
  { model.predict(rows) } -> std::same_as<Matrix>;
  { model.fits(Index{}, Index{}) } -> std::same_as<bool>;
  Model::fields(model, [](const char*, const auto&) {});
};

template <Supervised... Models>
struct LearnerList {
  using Any = std::variant<Models...>;

  /// One of each, not yet fitted.
  static std::vector<Any> blanks() { return {Models()...}; }
};

/// The learners that are blended with the graph. A new one joins here.
using Learners = LearnerList<Linear, Trees, GaussianProcess>;
using Learner = Learners::Any;

std::string name_of(const Learner& learner);
float sharpness_of(const Learner& learner);
Matrix predict(const Learner& learner, const MatrixView& rows);

/// With fewer blocks, a fold could be left with nothing to learn from.
inline constexpr Index fewest_blocks = 10;

/// Fits a learner of the kind of `blank`, to as many examples as it can afford. The blocks must be numbered from 0
/// without a gap, and be at least fewest_blocks.
Fitted<Learner> fit(const Learner& blank, const LabelledSet& examples);

}  // namespace labelmesh::math
