#include "actors/transport/connection.hpp"

#include <caf/io/network/default_multiplexer.hpp>
#include <spdlog/spdlog.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace labelmesh::actors {
namespace {

using caf::io::network::rw_state;

/// Senders keep to a window, so only a peer that confirms what it has not read can make this much pile up.
constexpr std::size_t max_backlog = 64 << 20;

/// The broker's tables outlive a connection for a moment, so handles are not reused as descriptors are.
caf::io::connection_handle fresh_handle() {
  static std::atomic<std::int64_t> last{0};
  return caf::io::connection_handle::from_int(++last);
}

rw_state count(std::optional<std::size_t> result, std::size_t& moved, std::atomic<std::uint64_t>& total) {
  moved = result.value_or(0);
  total += moved;
  return result ? rw_state::success : rw_state::failure;
}

}  // namespace

Seconds Link::silence() const {
  int unread = 0;
  return ioctl(socket, FIONREAD, &unread) == 0 && unread > 0 ? Seconds(0) : now() - last_heard.load();
}

Connection::Connection(caf::io::network::default_multiplexer& multiplexer, std::unique_ptr<Session> session,
                       std::shared_ptr<Link> link, FrameGuard guard, std::function<void()> closed)
    : scribe(fresh_handle()),
      session_(std::move(session)),
      link_(std::move(link)),
      guard_(std::move(guard)),
      closed_(std::move(closed)),
      stream_(multiplexer, session_->socket().release(), Policy{this}) {
  link_->socket = stream_.fd();
  stream_.configure_read(caf::io::receive_policy::exactly(FrameGuard::header_size));
}

rw_state Connection::Policy::read_some(std::size_t& moved, int, void* to, std::size_t size) const {
  const rw_state state = count(owner->session_->read(to, size), moved, owner->link_->bytes_received);
  if (moved > 0) owner->link_->last_heard = now();
  return state;
}

rw_state Connection::Policy::write_some(std::size_t& moved, int, const void* from, std::size_t size) const {
  return count(owner->session_->write(from, size), moved, owner->link_->bytes_sent);
}

bool Connection::consume(caf::execution_unit* context, const void* data, std::size_t size) {
  if (detached()) return false;
  try {
    std::vector<char> nothing;
    std::vector<char>* payload = &stream_.rd_buf();
    if (header_.empty()) {
      header_ = stream_.rd_buf();
      if (const auto expected = guard_.payload_size({static_cast<const std::uint8_t*>(data), size})) {
        stream_.configure_read(caf::io::receive_policy::exactly(expected));
        return true;
      }
      payload = &nothing;
    }
    const bool open = !guard_.admit(header_, *payload) ||
                      (hand_over(context, header_) && (payload->empty() || hand_over(context, *payload)));
    header_.clear();
    stream_.configure_read(caf::io::receive_policy::exactly(FrameGuard::header_size));
    return open && !detached();
  } catch (const FrameGuard::Violation& violation) {
    spdlog::warn("closed the connection to {}, which sent {}; install the same labelmesh there, or revoke its kit",
                 link_->peer.name, violation.what());
    cut();
    return false;
  }
}

bool Connection::hand_over(caf::execution_unit* context, std::vector<char>& bytes) {
  handed_ = &bytes;
  return scribe::consume(context, bytes.data(), bytes.size());
}

void Connection::configure_read(caf::io::receive_policy::config) {
  if (!detached()) stream_.start(this);
}

void Connection::flush() {
  if (stream_.wr_buf().size() > max_backlog) shutdown(stream_.fd(), SHUT_RDWR);
  stream_.flush(this);
}

void Connection::graceful_shutdown() { detach(&stream_.backend(), false); }

void Connection::cut() { detach(&stream_.backend(), true); }

void Connection::remove_from_loop() {
  // Unsent bytes are given up: waiting for a stopped peer to take them would hang our own shutdown.
  shutdown(stream_.fd(), SHUT_RDWR);
  link_->socket = -1;
  stream_.passivate();
  if (closed_) std::exchange(closed_, nullptr)();
}

}  // namespace labelmesh::actors
