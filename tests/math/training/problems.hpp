#pragma once

#include "math/training/network_cost.hpp"
#include "tests/math/training/mesh.hpp"

namespace labelmesh::test {

/// Normal inputs around `shift`, with the column of ones, and weights of 1.
inline math::Examples random_inputs(Index rows, Index features, float shift, math::Random& random) {
  math::Examples examples{math::gaussian(rows, features + 1, random).array() + shift, std::vector<float>(rows),
                          std::vector<float>(rows, 1)};
  examples.inputs.col(features).setOnes();
  return examples;
}

/// Regression whose peers each have their own rows and their own idea of the answer.
struct SplitProblem {
  SplitProblem(int peers, math::Network shape) : network(std::move(shape)) {
    math::Random random(3);
    const Index features = network.widths.front();
    for (int peer = 0; peer < peers; ++peer) {
      auto examples = random_inputs(60, features, 0.1F * float(peer), random);
      const Matrix noise = math::gaussian(60, 1, random);
      for (Index m = 0; m < 60; ++m)
        examples.targets[m] =
            std::sin(examples.inputs(m, 0)) - 0.5F * examples.inputs(m, 1) + 0.2F * noise(m, 0) + 0.1F * float(peer);
      parts.push_back(examples);
      owned.push_back(std::make_unique<math::NetworkCost>(network, math::Loss{}, examples));
      costs.push_back(owned.back().get());
    }
  }

  /// The cost of all peers' rows but those of `without`.
  double pooled(const Vector& weights, Vector& gradient, int without = -1) const {
    double total = 0;
    gradient.setZero(weights.size());
    for (int peer = 0; peer < std::ssize(costs); ++peer) {
      Vector part;
      if (peer == without) continue;
      total += costs[peer]->evaluate(weights, part);
      gradient += part;
    }
    return total;
  }

  math::Network network;
  std::vector<math::Examples> parts;
  std::vector<std::unique_ptr<math::NetworkCost>> owned;
  std::vector<math::Cost*> costs;
};

}  // namespace labelmesh::test
