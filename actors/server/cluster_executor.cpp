#include "actors/server/cluster_executor.hpp"

#include "actors/actor.hpp"

namespace labelmesh::actors {

void ClusterExecutor::change(const std::function<void()>& how) {
  {
    const std::scoped_lock lock(mutex_);
    how();
  }
  changed_.notify_all();
}

void ClusterExecutor::stop() {
  change([this] { stopped_ = true; });
}
void ClusterExecutor::wake() {
  change([] {});
}
void ClusterExecutor::repeat() {
  change([this] { repeat_ = true; });
}

void ClusterExecutor::set_searchers(pipeline::Searchers searchers, bool complete) {
  change([&] {
    searchers_ = std::move(searchers);
    complete_ = complete;
  });
}

void ClusterExecutor::proceed() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopped_ || !shared_.paused; });
  if (stopped_) throw pipeline::JobStopped();
}

void ClusterExecutor::await_workers() {
  // A small job would otherwise be encoded before its workers have started, and again for each of them.
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, began_ + Seconds(2), [this] { return stopped_ || complete_; });
}

std::uint64_t ClusterExecutor::ask(const std::string& client, messages::Request request, bool essential) {
  proceed();
  const std::uint64_t ticket = request.ticket = ++shared_.counter;
  const auto answered = [self = shared_from_this(), ticket](messages::Reply reply) {
    self->change([&] { self->answers_.push_back({ticket, std::move(reply)}); });
  };
  tell(shared_.server.get(), messages::Dispatch{client, std::move(request), essential, answered});
  return ticket;
}

std::optional<pipeline::Executor::Answered> ClusterExecutor::next_answer(Seconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [this] { return stopped_ || !answers_.empty(); });
  if (stopped_) throw pipeline::JobStopped();
  if (answers_.empty()) return std::nullopt;
  Answered next = std::move(answers_.front());
  answers_.pop_front();
  return next;
}

void ClusterExecutor::withdraw(std::uint64_t ticket) { tell(shared_.server.get(), messages::Withdraw{ticket}); }

// It never falls, as an answer to an aborted job may still come.
void ClusterExecutor::limit_answers(std::uint64_t bytes) {
  shared_.largest_answer = std::max(shared_.largest_answer.load(), bytes);
}

pipeline::Searchers ClusterExecutor::searchers() {
  await_workers();
  const std::scoped_lock lock(mutex_);
  return searchers_;
}

void ClusterExecutor::encode(messages::Encode operation) {
  if (operation.source) await_workers();
  encoded_ = std::move(operation);
  change([this] { repeat_ = false; });
  tell(shared_.encoder.get(), encoded_);
}

messages::Round ClusterExecutor::multiply(Index round, const Matrix& x) {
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
    if (stopped_) throw pipeline::JobStopped();
    if (has_ended()) return *std::exchange(round_, std::nullopt);
    repeat_ = false;
  }
}

}  // namespace labelmesh::actors
