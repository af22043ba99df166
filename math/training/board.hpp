#pragma once

#include <deque>
#include <optional>

#include "math/types.hpp"

namespace labelmesh::math {

/// What a peer tells all others of itself. It travels one link a round. Every share carries one for each peer, so it
/// is small, and has no padding or bool that would keep it from being sent as it lies in memory.
struct Status {
  double objective = 0;  ///< its cost, and its part of the regulariser
  double start = 0;      ///< the same, before the first step
  float damping = 0;     ///< what its own rows ask for
  float gap = 0;         ///< the relative distance of its weights from its neighbours'
  std::int32_t round = -1;
  std::int16_t back_offs = 0;
  std::uint8_t settled = 0;  ///< it sees the objective stand still
  std::uint8_t resting = 0;  ///< it only averages
};
static_assert(sizeof(Status) == 32);

/// The objective of all present peers.
struct Objective {
  double now = 0;
  double start = 0;
};

/// The latest status of every peer, as one peer knows it. All that the peers decide together is read from it.
class Board {
 public:
  /// A peer whose news is more than `lag` rounds old counts as absent.
  Board(int peers, std::int64_t lag) : statuses_(peers), present_(peers, true), lag_(lag) {}

  const std::vector<Status>& statuses() const { return statuses_; }
  void merge(const std::vector<Status>& news);

  /// Enters this peer's own status. Returns whether a peer has left or returned since the last one.
  bool post(int self, const Status& status);

  int present() const;
  std::vector<int> absent() const;

  /// The sum over the present peers, unless one of them is yet to report since the latest back-off.
  std::optional<Objective> objective(std::int32_t back_offs) const;
  float most_damping() const;

  template <class Condition>
  bool all(Condition&& holds) const {
    for (std::size_t peer = 0; peer < statuses_.size(); ++peer)
      if (present_[peer] && !holds(statuses_[peer])) return false;
    return true;
  }

 private:
  std::vector<Status> statuses_;
  std::vector<bool> present_;
  std::int64_t lag_;
};

/// Follows the objective from round to round.
class Trend {
 public:
  enum class Turn { best, ordinary, diverging };

  Turn add(const Objective& objective);

  /// Whether this alone, be it one peer's part, shows that the run diverges.
  bool is_far_above(double objective) const;

  /// Whether the latest values differ by less than this share of their level, or of a tenth of the start.
  bool is_flat(double tolerance) const;

 private:
  static constexpr std::size_t window = 20;
  std::deque<double> latest_;
  double start_ = 0;
  std::optional<double> best_;
};

}  // namespace labelmesh::math
