#include "actors/background.hpp"

namespace labelmesh::actors {

Background::Background()
    : thread_([this] {
        for (;;) {
          std::unique_lock lock(mutex_);
          changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
          if (stopping_) return;
          const auto task = std::move(tasks_.front());
          tasks_.pop_front();
          lock.unlock();
          task();
        }
      }) {}

void Background::run(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  changed_.notify_all();
}

bool Background::sleep(Seconds time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, time, [this] { return stopping_; });
}

Seconds Background::busy_time() {
  clockid_t clock = 0;
  timespec used{};
  if (pthread_getcpuclockid(thread_.native_handle(), &clock) == 0) clock_gettime(clock, &used);
  return Seconds(double(used.tv_sec) + 1e-9 * double(used.tv_nsec));
}

void Background::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
  tasks_.clear();
}

}  // namespace labelmesh::actors
