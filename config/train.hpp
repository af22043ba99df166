#pragma once

#include "config/section.hpp"

namespace labelmesh::config {

enum class Algorithm { next, dgd };
enum class Surrogate { partial, full };
enum class ModelKind { mlp, s3vm, laprls };
inline const Names model_names{"mlp", "s3vm", "laprls"};
enum class Regulariser { l2, l1 };
enum class TopologyKind { automatic, ring, random, expander, complete, listed };
enum class TrainingLabels { automatic, given, propagated };

/// [train]: serverless training. What is unset depends on the model or the data, or adapts as training goes.
struct Train {
  using NamePairs = std::vector<std::pair<std::string, std::string>>;

  ModelKind model = ModelKind::mlp;
  std::optional<std::vector<std::int64_t>> hidden;
  TrainingLabels labels = TrainingLabels::automatic;
  Regulariser regulariser = Regulariser::l2;
  std::optional<double> lambda;
  double unlabelled_weight = 1;  ///< s3vm and laprls

  Algorithm algorithm = Algorithm::next;
  Surrogate surrogate = Surrogate::partial;
  std::optional<std::int64_t> rounds;
  std::optional<double> tolerance;
  std::optional<double> step;
  std::optional<double> damping;
  std::optional<double> decay;

  TopologyKind topology = TopologyKind::automatic;
  NamePairs edges;       ///< of a listed topology
  double link_loss = 0;  ///< for experiments: the chance that a link is away in a round
  Seconds wait{0.25};    ///< for a neighbour, beyond the usual length of a round
  NamePairs addresses;   ///< sites, and where they listen for their neighbours

  std::filesystem::path test;  ///< labelled rows on the first site's host, scored after each round
  std::filesystem::path test_labels;

  /// The models other than the perceptron learn from unlabelled rows in their own way.
  bool takes_propagated() const {
    return labels == TrainingLabels::propagated || (labels == TrainingLabels::automatic && model == ModelKind::mlp);
  }

  /// Whether steps use the loss's curvature, which takes far fewer of them.
  bool is_second_order() const { return algorithm == Algorithm::next && surrogate == Surrogate::partial; }
};

void read(Section& section, Train& train);

}  // namespace labelmesh::config
