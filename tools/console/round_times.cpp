#include "tools/console/round_times.hpp"

#include <algorithm>

namespace labelmesh::tools {

double percentile(std::span<const double> sorted, double share) {
  if (sorted.empty()) return NAN;
  return sorted[std::size_t(std::max(1.0, std::ceil(share * double(sorted.size())))) - 1];
}

double typical_seconds(const messages::ClientView& client) {
  std::vector<double> seconds(client.seconds.begin(), client.seconds.end());
  std::ranges::sort(seconds);
  return percentile(seconds, 0.5);
}

RoundTimes::RoundTimes(const messages::ClusterView& view) : of_client(view.clients.size()) {
  if (view.rounds.empty()) return;
  stage = view.rounds.back().stage;
  k = view.rounds.back().k;
  n = std::ssize(view.rounds.back().replies);
  for (auto round = view.rounds.rbegin(); round != view.rounds.rend() && round->stage == stage && round->k == k;
       ++round) {
    if (std::isfinite(round->seconds)) rounds.push_back(round->seconds);
    for (const messages::ReplyView& reply : round->replies) {
      if (reply.kind == messages::ReplyView::Kind::missing) {
        ++missing;
        continue;
      }
      replies.push_back(reply.seconds);
      of_client[reply.client].push_back(reply.seconds);
    }
  }
  std::ranges::sort(rounds);
  std::ranges::sort(replies);
  for (auto& times : of_client) std::ranges::sort(times);
  if (k < 1 || k > n || replies.empty() || replies.front() <= 0 || replies.front() == replies.back()) return;
  model = math::fit_shifted_exponential(replies);
  best_k = math::best_k(*model, n);
}

Waiting waiting_of(const messages::ClusterView& view) {
  Waiting waiting;
  std::vector<double> silent_since(view.clients.size());
  double longest_silence = 0;
  for (std::int64_t place = 0; place < std::ssize(view.rounds); ++place) {
    const messages::RoundView& round = view.rounds[place];
    if (round.replies.empty()) continue;
    double slowest = round.seconds;
    for (const messages::ReplyView& reply : round.replies) {
      slowest = std::max<double>(slowest, reply.seconds);
      double& since = silent_since[reply.client];
      if (reply.kind != messages::ReplyView::Kind::missing) since = 0;
      if (reply.kind == messages::ReplyView::Kind::missing && since == 0) since = round.ended;
    }
    const double weight = place < view.sampled ? double(view.stride) : 1;
    waiting.rounds += weight * round.seconds;
    waiting.avoided += weight * (slowest - round.seconds);
    if (place + 1 < std::ssize(view.rounds) && view.rounds[place + 1].stage == round.stage) continue;
    for (const messages::ReplyView& reply : round.replies)
      if (silent_since[reply.client] > 0)
        longest_silence = std::max(longest_silence, round.ended - silent_since[reply.client]);
    std::ranges::fill(silent_since, 0);
  }
  // The silence may overlap with the late replies of others, so the two cannot be added.
  waiting.avoided = std::max(waiting.avoided, longest_silence);
  return waiting;
}

}  // namespace labelmesh::tools
