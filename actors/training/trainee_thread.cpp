#include "actors/training/trainee_thread.hpp"

#include "math/parallel.hpp"

namespace labelmesh::actors {

TraineeThread::TraineeThread(const Node& node, int threads, pipeline::SourceLoader load, Deliver deliver)
    : trainee_(node.cluster, node.name, node.kit, std::move(load)),
      threads_(threads),
      deliver_(std::move(deliver)),
      faults_(node.cluster, node.cluster.client(node.name)) {
  if (node.launch.paused) paused_at_ = origin_;
}

void TraineeThread::connect(int neighbour) {
  apply([this, neighbour] { trainee_.connect(neighbour); });
}

void TraineeThread::disconnect(int neighbour) {
  apply([this, neighbour] { trainee_.disconnect(neighbour); });
}

void TraineeThread::receive(int neighbour, pipeline::Trainee::Message message) {
  apply([this, neighbour, message = std::move(message)]() mutable {
    trainee_.receive(neighbour, std::move(message), clock());
  });
}

void TraineeThread::wake() {
  apply([this] { alarm_ = INFINITY; });
}

void TraineeThread::pause(bool paused) {
  apply([this, paused] {
    const Time moment = paused_at_.value_or(now());
    if (!paused) origin_ += now() - moment;
    paused_at_ = paused ? std::optional(moment) : std::nullopt;
  });
}

void TraineeThread::set_delay(Seconds delay) {
  apply([this, delay] { faults_.set_delay(delay); });
}

void TraineeThread::apply(std::function<void()> change) {
  ++waiting_changes_;
  thread_.run([this, change = std::move(change)] {
    change();
    if (--waiting_changes_ == 0 && !paused_at_) work();
  });
}

void TraineeThread::work() {
  bool moved = false;
  math::with_threads(threads_, [&] { moved = trainee_.advance(clock()); });
  pipeline::Trainee::Output output = trainee_.take_output();
  for (const auto& letter : output.letters) {
    const auto* sent = std::get_if<messages::TrainingShare>(&letter.second);
    if (!sent || sent->share.is_last || std::exchange(delayed_round_, sent->share.round) == sent->share.round) continue;
    if (const Seconds delay = faults_.next_delay(1); delay > Seconds(0)) thread_.sleep(delay);
  }
  // Most shares only fill an inbox. To tell the actor of each would cost more than the share did.
  const double wake_time = moved ? INFINITY : trainee_.wake_time();
  if (wake_time < alarm_ || !output.letters.empty() || !output.progress.steps.empty() ||
      output.progress.resumed_at > 0 || output.outcome)
    deliver_(std::move(output), Seconds(wake_time - clock()));
  alarm_ = std::fmin(alarm_, wake_time);
  if (moved) apply([] {});
}

}  // namespace labelmesh::actors
