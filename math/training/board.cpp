#include "math/training/board.hpp"

#include <algorithm>

namespace labelmesh::math {

void Board::merge(const std::vector<Status>& news) {
  for (std::size_t peer = 0; peer < std::min(news.size(), statuses_.size()); ++peer)
    if (news[peer].round > statuses_[peer].round) statuses_[peer] = news[peer];
}

bool Board::post(int self, const Status& status) {
  statuses_[self] = status;
  const auto before = present_;
  for (std::size_t peer = 0; peer < statuses_.size(); ++peer)
    present_[peer] = statuses_[peer].round >= status.round - lag_;
  return present_ != before;
}

int Board::present() const { return static_cast<int>(std::count(present_.begin(), present_.end(), true)); }

std::vector<int> Board::absent() const {
  std::vector<int> peers;
  for (int peer = 0; peer < std::ssize(present_); ++peer)
    if (!present_[peer]) peers.push_back(peer);
  return peers;
}

std::optional<Objective> Board::objective(std::int32_t back_offs) const {
  Objective sum;
  const bool whole = all([&](const Status& status) {
    sum.now += status.objective;
    sum.start += status.start;
    return status.round >= 0 && status.back_offs == back_offs;
  });
  return whole ? std::optional(sum) : std::nullopt;
}

float Board::most_damping() const {
  float most = 0;
  for (std::size_t peer = 0; peer < statuses_.size(); ++peer)
    if (present_[peer]) most = std::max(most, statuses_[peer].damping);
  return most;
}

Trend::Turn Trend::add(const Objective& objective) {
  if (!best_) best_ = start_ = objective.start;
  latest_.push_back(objective.now);
  if (latest_.size() > window) latest_.pop_front();
  if (objective.now <= *best_) {
    best_ = objective.now;
    return Turn::best;
  }
  return is_far_above(objective.now) ? Turn::diverging : Turn::ordinary;
}

bool Trend::is_far_above(double objective) const {
  // The share of the start keeps rounding near an objective of zero from counting.
  return best_ && objective > 2 * *best_ + 1e-3 * start_;
}

bool Trend::is_flat(double tolerance) const {
  if (latest_.size() < window) return false;
  const auto [least, most] = std::ranges::minmax(latest_);
  return most - least < tolerance * (least + 0.1 * start_);
}

}  // namespace labelmesh::math
