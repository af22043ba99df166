#include "math/training/peer.hpp"

#include <algorithm>

/// The exchange of shares. What a peer concludes from them is in peer_judgement.cpp.
namespace labelmesh::math {
namespace {

/// A silent neighbour's account stands in for its gradient, which is sound only while the weights have moved little.
constexpr std::int64_t most_missed = 8;

/// How old news may be when links have failed and it must take a long way round.
std::int64_t news_lag(int peers, int diameter, double link_loss) {
  return std::llround((std::min(peers, 4 * diameter) + 8) / std::pow(1 - link_loss, 2));
}

}  // namespace

Peer::Peer(Cost& cost, const Topology& topology, int self, const PeerOptions& options, Memory start, double now)
    : cost_(cost),
      self_(self),
      options_(options),
      diameter_(topology.diameter()),
      board_(topology.peers(), news_lag(topology.peers(), diameter_, options.link_loss)),
      stepper_(cost, options.step, options.rows, self),
      memory_(std::move(start)),
      safe_weights_(memory_.weights),
      began_at_(now) {
  stepper_.state = memory_.stepper;
  for (const int peer : topology.neighbours(self))
    links_.push_back({.peer = peer, .weight = topology.weight(self, peer), .without_it = memory_.round > 0});
  evaluate();
  if (memory_.round == 0)
    memory_.start_objective = cost_value_ + options.step.regulariser(memory_.weights) / topology.peers();
  post();
}

Link& Peer::link_to(int neighbour) { return *std::ranges::find(links_, neighbour, &Link::peer); }

bool Peer::is_away(const Link& link) const {
  return link_is_away(self_, link.peer, memory_.round, options_.link_loss, options_.seed);
}

Vector Peer::tracker() const {
  Vector tracker = gradient_;
  for (const auto& link : links_) link.account.add_balance(tracker);
  return tracker;
}

void Peer::connect(int neighbour) {
  Link& link = link_to(neighbour);
  link.connected = link.owed = true;
  link.sent = -1;
}

void Peer::disconnect(int neighbour) {
  Link& link = link_to(neighbour);
  link.connected = link.awaited = false;
  link.without_it = true;
  link.strikes = 0;
  link.next_chance = 0;
  link.passed = -1;
  link.inbox.clear();
  link.account.close();
}

void Peer::receive(int neighbour, PeerShare share, double now) {
  const Index size = memory_.weights.size();
  Link& link = link_to(neighbour);
  if (share.weights.size() == 0) {
    link.heard_at = now;
    // Its share of that round was sent before this knock, so if it is not here, it is lost.
    link.passed = std::max(link.passed, share.round);
    link.owed = link.owed || stopped_;
    return;
  }
  if (share.weights.size() != size || (share.given.size() != size && share.given.size() != 0)) return;
  if (stopped_) {
    link.owed = link.owed || (!share.is_last && share.round != ending_.round - 1);
    return;
  }
  if (!link.awaited) {
    link.owed = true;
    link.awaited = now >= link.next_chance;
    link.heard_at = now;
  }
  link.inbox[share.is_last ? INT64_MAX : share.round] = std::move(share);
  if (link.inbox.size() > 3) link.inbox.erase(link.inbox.begin());
}

bool Peer::advance(double now) {
  const bool moved = !stopped_ && [&] {
    if (catch_up(now)) return true;
    if (!in_round_ && now >= not_before_) return begin_round(now), true;
    if (in_round_ && may_end_round(now)) return end_round(now), true;
    return false;
  }();
  for (auto& link : links_) {
    // A neighbour that is not awaited gets a share when it was heard, and now and then in case both gave up.
    const bool wanted = link.awaited || link.owed || now >= link.sent_at + 4 * wait();
    if (link.connected && (stopped_ ? link.owed : in_round_ && wanted && link.sent < memory_.round && !is_away(link)))
      send(link, now);
  }
  return moved;
}

double Peer::wake_time() const {
  if (stopped_) return std::numeric_limits<double>::infinity();
  return in_round_ ? knocked_at_ + wait() / 3 : not_before_;
}

void Peer::begin_round(double now) {
  in_round_ = true;
  usual_round_ += (std::min(now - began_at_, 2 * wait()) - usual_round_) / 8;
  began_at_ = knocked_at_ = now;
  Vector y = tracks() ? tracker() : Vector();
  if (resting_) {
    proposal_ = memory_.weights;
  } else {
    proposal_ = stepper_.step({memory_.weights, gradient_, y, board_.present(), memory_.steps, board_.most_damping()});
    memory_.stepper = stepper_.state;
  }
  if (!tracks()) return;
  // With the regulariser's gradient, what peers give vanishes at the optimum, and so does the harm of a lost share.
  if (options_.step.penalty == StepOptions::Penalty::l2)
    y += static_cast<float>(options_.step.lambda / board_.present()) * memory_.weights;
  for (auto& link : links_)
    if (link.awaited && !is_away(link)) link.account.give(link.weight * y);
}

void Peer::send(Link& link, double now) {
  link.owed = false;
  link.sent = memory_.round;
  link.sent_at = now;
  outbox_.push_back({link.peer,
                     {memory_.round, memory_.steps, memory_.back_offs, link.without_it, stopped_, ending_,
                      stopped_ ? memory_.weights : proposal_, link.account.epoch(),
                      stopped_ ? Vector() : link.account.given(), board_.statuses()}});
}

bool Peer::may_end_round(double now) {
  // One stalled peer holds up its neighbours, and they theirs. Saying so keeps those from giving up on each other.
  if (now >= knocked_at_ + wait() / 3) {
    knocked_at_ = now;
    for (const auto& link : links_)
      if (link.connected && link.awaited) outbox_.push_back({link.peer, {.round = memory_.round}});
  }
  bool waiting = false;
  for (auto& link : links_) {
    if (!link.awaited || is_away(link) || link.inbox.contains(memory_.round) || link.passed >= memory_.round) continue;
    if (now < std::max(began_at_, link.heard_at) + (memory_.round == 0 ? options_.grace : 0) + wait()) {
      waiting = true;
    } else {
      link.awaited = false;
      link.next_chance = now + wait() * ((1 << std::min(link.strikes, 8)) - 1);
      link.strikes += 2;
    }
  }
  // A peer that is cut off would race ahead on its own rows, and the others would then catch up with it.
  if (links_.empty() || std::ranges::any_of(links_, &Link::awaited) || !in_grace()) return !waiting;
  if (now >= began_at_ + wait()) {
    idle_seconds_ += now - std::exchange(began_at_, now);
    for (auto& link : links_) link.sent = -1;
  }
  return false;
}

void Peer::end_round(double now) {
  Vector mixed = proposal_;
  float distance = 0;
  correction_ = 0;
  std::int32_t back_offs = memory_.back_offs;
  for (auto& link : links_) {
    if (is_away(link)) continue;
    const bool in_step = link.inbox.contains(memory_.round);
    for (; !link.inbox.empty() && link.inbox.begin()->first <= memory_.round; link.inbox.erase(link.inbox.begin())) {
      const PeerShare& share = link.inbox.begin()->second;
      board_.merge(share.board);
      if (share.ending.round < ending_.round) ending_ = share.ending;
      back_offs = std::max(back_offs, share.back_offs);
      link.account.follow(share.epoch);
      if (share.back_offs != memory_.back_offs) continue;
      link.account.take(share);
      if (share.round < memory_.round) continue;
      mixed += link.weight * (share.weights - proposal_);
      distance = std::max(distance, (share.weights - proposal_).norm());
      correction_ += link.account.dot(memory_.weights - (share.weights + proposal_) / 2);
    }
    link.without_it = !in_step;
    link.missed = in_step ? 0 : link.missed + 1;
    if (in_step) link.strikes = std::max(0, link.strikes - 1);
    if (link.missed == most_missed) link.account.close();
  }
  in_round_ = false;
  ++memory_.round;
  memory_.weights = std::move(mixed);
  gap_ = distance / std::max(memory_.weights.norm(), 1e-3F);
  if (!resting_) ++memory_.steps;
  if (back_offs > memory_.back_offs)
    back_off(back_offs);
  else if (!resting_)
    evaluate();
  judge(now);
}

bool Peer::catch_up(double now) {
  for (auto& link : links_) {
    if (link.inbox.empty()) continue;
    const PeerShare& share = link.inbox.rbegin()->second;
    // A neighbour in step that has stopped did so after the round that this peer is about to end.
    const bool ends_too =
        share.round == memory_.round + 1 && link.inbox.contains(memory_.round) && share.ending.round == share.round;
    if (share.is_last ? ends_too : share.round <= memory_.round || !share.without_you) continue;
    if (!share.is_last && share.round == memory_.round + 1 && link.inbox.contains(memory_.round)) continue;
    board_.merge(share.board);
    memory_ = {share.weights,  share.round,
               share.steps,    std::max(memory_.back_offs, share.back_offs),
               stepper_.state, memory_.start_objective};
    ending_ = share.is_last || share.ending.round < ending_.round ? share.ending : ending_;
    // Posting brings up to date who is present, of whom a restarted peer has heard nothing until now.
    if (share.is_last) return post(), stop(), true;
    link.awaited = true;
    for (auto& each : links_) each.without_it = true;
    proposal_ = safe_weights_ = memory_.weights;
    in_round_ = true;
    began_at_ = knocked_at_ = now;
    settled_ = resting_ = false;
    trend_ = {};
    evaluate();
    post();
    return true;
  }
  return false;
}

}  // namespace labelmesh::math
