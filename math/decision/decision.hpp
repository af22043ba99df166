#pragma once

#include "math/given.hpp"
#include "math/sparse.hpp"

namespace labelmesh::math {

/// What the scores are, which settles how they may be read.
enum class Scores { harmonic, spreading, poisson, regression };

/// What propagation found.
struct Evidence {
  Scores kind;
  const Matrix& scores;  ///< a row for each node, a column for each class; zeros where unreached
  const Given& given;
  const SparseMatrix& weights;               ///< the symmetric neighbour graph; for a dense graph, its strongest edges
  const std::vector<std::uint8_t>& reached;  ///< whether a node's component holds a label
  std::vector<double> class_shares;          ///< as the user stated them, summing to 1; or empty
  double alpha = 0.99;                       ///< of spreading
  bool dense = false;                        ///< whether the scores come from a graph with more edges than `weights`
};

/// How well given labels are predicted when they are held out: the share that is right, each class weighted by its
/// size, with its 95% interval. For regression, the root mean squared error.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  std::int64_t held_out = 0;  ///< 0 if there are too few labels for an estimate
};

/// A given label that the other labels contradict.
struct Suspect {
  RowId node;
  std::int32_t suggested;
  float confidence;  ///< in the suggested class
};

/// The chance that a choice is right, as a logistic function of its margin.
struct Calibration {
  float slope = 0;
  float offset = 0;

  float operator()(float margin) const { return 1 / (1 + std::exp(-slope * margin - offset)); }
};

struct Decision {
  std::vector<std::int32_t> classes;  ///< of each node, -1 where unreached; empty for regression
  std::vector<float> confidence;      ///< of each node: the chance that its class is right
  std::vector<float> worth;           ///< of each node: the higher, the more its label would help; 0 for none
  std::vector<Suspect> suspects;      ///< the most doubtful first
  Estimate estimate;
  Matrix votes;              ///< of each node for each class; empty for regression
  Calibration calibration;   ///< of the votes' margins
  Vector shares;             ///< of the classes among the nodes without a label, as the votes have them
  Matrix held_out;           ///< for each given node, its votes or its value without its labels; NaN if there are none
  float held_out_slope = 1;  ///< as `calibration.slope`, for those votes
  std::vector<float> variance;  ///< regression: of each node's error, relative to that of all nodes
};

/// Turns scores into labels, and says how far to trust them.
Decision decide(const Evidence& evidence);

}  // namespace labelmesh::math
