#pragma once

#include <optional>

#include "math/planning/latency.hpp"
#include "messages/view.hpp"

/// What the rounds of a view say about speed, for the console and the report.
namespace labelmesh::tools {

/// The least of the sorted values that this share of them does not exceed; NaN if there is none.
double percentile(std::span<const double> sorted, double share);

/// The median of a client's latest replies.
double typical_seconds(const messages::ClientView& client);

/// The rounds since the stage or k last changed, as only their times can be compared. All times are sorted.
struct RoundTimes {
  explicit RoundTimes(const messages::ClusterView& view);

  /// By the model, if the same work were cut into `blocks` in place of k.
  double expected_round(Index blocks) const { return model->kth_of(blocks, n) * double(k) / double(blocks); }

  std::string stage;
  Index n = 0;
  Index k = 0;
  std::vector<double> rounds;
  std::vector<double> replies;
  std::vector<std::vector<double>> of_client;
  std::int64_t missing = 0;                       ///< replies that have not come, and so have no time
  std::optional<math::ShiftedExponential> model;  ///< unless all replies took the same time
  Index best_k = 0;
};

struct Waiting {
  double rounds = 0;   ///< the seconds that coded rounds took
  double avoided = 0;  ///< at least so many more, had each waited for its slowest holder
};

/// A late reply counts with its time. A holder that has not answered since some round counts once, from that round on,
/// as it may only have stalled once. A sampled round counts for those that it stands for.
Waiting waiting_of(const messages::ClusterView& view);

}  // namespace labelmesh::tools
