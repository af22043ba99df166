#pragma once

#include "io/archive.hpp"
#include "math/training/peer.hpp"
#include "pipeline/training/training_set.hpp"

namespace labelmesh::pipeline {

/// How one kind of model is trained: in phases, each of which is a cost that the peers minimise together.
class TrainingPlan {
 public:
  struct Phase {
    std::unique_ptr<math::Cost> cost;
    math::PeerOptions options;
    Vector start;
  };

  virtual ~TrainingPlan() = default;
  virtual int phases() const { return 1; }

  /// What all peers must know of this one before the first phase.
  virtual io::Bytes announcement() const { return {}; }

  /// Prepares the next phase, from all peers' announcements and the weights that the last phase ended with.
  virtual Phase prepare(int phase, const std::vector<io::Bytes>& announcements, const Vector& result) = 0;

  /// The model that these weights of the last phase stand for. `objective` is that of all peers.
  virtual math::Predictor predictor(const Vector& weights, double objective) const = 0;

  /// Whether it can be cross-validated, by the two functions below.
  virtual bool has_folds() const { return false; }

  /// One further phase, which trains a model afresh without each of the first `count` folds. Throws an InputError if
  /// they do not fit in memory.
  virtual Phase prepare_folds(int) const { return {}; }
  virtual std::vector<math::Predictor> fold_predictors(const Vector&) const { return {}; }
};

/// The multilayer perceptron, and the S3VM. Throws an InputError if it does not fit in memory.
std::unique_ptr<TrainingPlan> network_plan(const config::Cluster& cluster, const TrainingSet& training_set, int self);

/// D-LapRLS. Throws an InputError if it does not fit in memory.
std::unique_ptr<TrainingPlan> laprls_plan(const config::Cluster& cluster, const TrainingSet& training_set, int self);

/// The options that all plans share. `work` is the floating-point operations of the busiest peer's round.
math::PeerOptions link_options(const config::Cluster& cluster, double work);

/// Throws an InputError unless the sites on this one's host can have so many bytes each.
void require_training_memory(const config::Cluster& cluster, int self, double bytes, std::string_view remedy);

}  // namespace labelmesh::pipeline
