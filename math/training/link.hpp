#pragma once

#include <map>

#include "math/training/board.hpp"

namespace labelmesh::math {

enum class Verdict : std::uint8_t { none, converged, out_of_rounds, diverged };

/// When and why all peers stop. The earliest proposal wins.
struct Ending {
  std::int64_t round = INT64_MAX;
  Verdict verdict = Verdict::none;
};

/// What a peer sends a neighbour in a round. Without weights it is a knock: the sender is waiting in that round.
struct PeerShare {
  std::int64_t round = 0;
  std::int64_t steps = 0;  ///< the rounds so far that were more than averaging
  std::int32_t back_offs = 0;
  bool without_you = false;  ///< the sender has gone on without the receiver, which should catch up
  bool is_last = false;      ///< the sender has stopped, and these are its final weights
  Ending ending;
  Vector weights;  ///< z
  std::int64_t epoch = 0;
  Vector given;  ///< all that the sender has moved from its tracker to the receiver's in this epoch
  std::vector<Status> board;
};

/// One end's account of what has flowed over a link.
///
/// A peer's tracker is its gradient, plus all it has taken from its neighbours, less all it has given them. Running
/// totals are sent, so any share makes up for all lost ones, and the trackers sum to the gradients once the latest
/// have arrived. Closing an account takes back exactly what crossed that link, which repairs the sum on both sides.
class Account {
 public:
  std::int64_t epoch() const { return epoch_; }
  const Vector& given() const { return given_; }

  void give(const Vector& amount);
  void take(const PeerShare& share);
  void add_balance(Vector& tracker) const;
  double dot(const Vector& v) const;  ///< of the balance

  /// Forgets all flows and opens a new epoch. The other end follows when it hears of it.
  void close();

  /// Follows the other end into a later epoch.
  void follow(std::int64_t epoch);

 private:
  std::int64_t epoch_ = 0;
  std::int64_t taken_round_ = -1;
  Vector given_;
  Vector taken_;
};

/// A neighbour, as a peer sees it.
struct Link {
  int peer = 0;
  float weight = 0;
  bool connected = false;
  bool awaited = true;      ///< rounds wait for its share
  bool without_it = false;  ///< a round has been closed without its share since the last one with it
  bool owed = false;        ///< it is not awaited, but has been heard and gets the next share
  std::int64_t missed = 0;  ///< rounds in a row without its share
  std::int64_t sent = -1;   ///< the round of the latest share to it
  int strikes = 0;          ///< how often it was late, of late
  double next_chance = 0;   ///< when it may be awaited again
  double sent_at = 0;
  double heard_at = 0;       ///< when it last knocked or returned
  std::int64_t passed = -1;  ///< the round of its latest knock
  Account account;
  std::map<std::int64_t, PeerShare> inbox;  ///< by round
};

}  // namespace labelmesh::math
