#include "actors/transport/gate.hpp"

#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

namespace labelmesh::actors {
namespace {

constexpr std::size_t max_callers = 400;
constexpr Seconds handshake_time{10};

}  // namespace

Gate::Gate(const TlsContext& context, std::vector<io::Descriptor> listeners, Admission admission, Arrival arrival)
    : context_(context),
      listeners_(std::move(listeners)),
      admission_(std::move(admission)),
      arrival_(std::move(arrival)),
      closing_(eventfd(0, EFD_CLOEXEC)),
      thread_([this] { run(); }) {}

Gate::~Gate() {
  eventfd_write(closing_.get(), 1);
  thread_.join();
}

void Gate::run() {
  for (;;) {
    std::vector<pollfd> watched{{closing_.get(), POLLIN}};
    for (Caller& caller : callers_)
      watched.push_back({(caller.session ? caller.session->socket() : caller.socket).get(), caller.events});
    for (const auto& listener : listeners_) watched.push_back({listener.get(), POLLIN});
    poll(watched.data(), watched.size(), callers_.empty() ? -1 : 1000);

    auto next = watched.begin();
    if (next++->revents != 0) return;
    for (auto caller = callers_.begin(); caller != callers_.end();) {
      const bool stirred = next++->revents != 0;
      caller = now() < caller->deadline && (!stirred || advance(*caller)) ? std::next(caller) : callers_.erase(caller);
    }
    for (const auto& listener : listeners_)
      if (next++->revents != 0) accept_from(listener);
  }
}

void Gate::accept_from(const io::Descriptor& listener) {
  io::Descriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  // When room or descriptors run out, the oldest caller goes: an honest one is done in milliseconds.
  const bool crowded = callers_.size() >= max_callers || (!socket && errno == EMFILE);
  if (crowded && callers_.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (crowded && !callers_.empty()) callers_.pop_front();
  if (socket) callers_.push_back({origin_of(socket), std::move(socket), nullptr, POLLIN, now() + handshake_time});
}

bool Gate::advance(Caller& caller) {
  try {
    if (!caller.session)
      caller.session =
          std::make_unique<Session>(context_, std::move(caller.socket), Session::Side::listener, admission_);
    caller.events = caller.session->advance();
    if (caller.events != 0) return true;
    arrival_(std::move(caller.session));
  } catch (const Unreachable&) {
    // Port scans and callers that gave up are not worth a line.
  } catch (const std::exception& error) {
    if (now() - last_complaint_ > Seconds(1)) {
      spdlog::warn("turned away a caller from {}: {}", caller.origin, error.what());
      last_complaint_ = now();
    }
  }
  return false;
}

}  // namespace labelmesh::actors
