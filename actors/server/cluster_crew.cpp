#include "actors/server/cluster_crew.hpp"

#include "actors/actor.hpp"

namespace labelmesh::actors {

void ClusterCrew::change(const std::function<void()>& how) {
  {
    const std::scoped_lock lock(mutex_);
    how();
  }
  changed_.notify_all();
}

void ClusterCrew::stop() {
  change([this] { stopped_ = true; });
}
void ClusterCrew::wake() {
  change([] {});
}
void ClusterCrew::repeat() {
  change([this] { repeat_ = true; });
}

void ClusterCrew::set_searchers(Searchers searchers, bool complete) {
  change([&] {
    searchers_ = std::move(searchers);
    complete_ = complete;
  });
}

void ClusterCrew::proceed() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopped_ || !shared_.paused; });
  if (stopped_) throw JobStopped();
}

void ClusterCrew::await_workers() {
  // A small job would otherwise be encoded before its workers have started, and again for each of them.
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, began_ + Seconds(2), [this] { return stopped_ || complete_; });
}

std::uint64_t ClusterCrew::ask(const std::string& client, messages::Errand errand, bool essential) {
  proceed();
  const std::uint64_t ticket = errand.ticket = ++shared_.counter;
  const auto answered = [self = shared_from_this(), ticket](messages::Reply reply) {
    self->change([&] { self->answers_.push_back({ticket, std::move(reply)}); });
  };
  tell(shared_.server.get(), messages::Dispatch{client, std::move(errand), essential, answered});
  return ticket;
}

std::optional<Crew::Answered> ClusterCrew::next_answer(Seconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [this] { return stopped_ || !answers_.empty(); });
  if (stopped_) throw JobStopped();
  if (answers_.empty()) return std::nullopt;
  Answered next = std::move(answers_.front());
  answers_.pop_front();
  return next;
}

void ClusterCrew::withdraw(std::uint64_t ticket) { tell(shared_.server.get(), messages::Withdraw{ticket}); }

Searchers ClusterCrew::searchers() {
  await_workers();
  const std::scoped_lock lock(mutex_);
  return searchers_;
}

void ClusterCrew::encode(messages::Encode operation) {
  if (operation.source) await_workers();
  encoded_ = std::move(operation);
  change([this] { repeat_ = false; });
  tell(shared_.encoder.get(), encoded_);
}

messages::Round ClusterCrew::multiply(Index round, const Matrix& x) {
  proceed();
  const std::uint64_t ticket = ++shared_.counter;
  const auto ended = [self = shared_from_this()](messages::Round result) {
    self->change([&] { self->round_ = std::move(result); });
  };
  for (;; tell(shared_.encoder.get(), encoded_)) {
    tell(shared_.decoder.get(), messages::Multiply{encoded_.source, ticket, round, x, ended});
    std::unique_lock lock(mutex_);
    const auto has_ended = [&] { return round_ && round_->ticket == ticket; };
    changed_.wait(lock, [&] { return stopped_ || repeat_ || has_ended(); });
    if (stopped_) throw JobStopped();
    if (has_ended()) return *std::exchange(round_, std::nullopt);
    repeat_ = false;
  }
}

}  // namespace labelmesh::actors
