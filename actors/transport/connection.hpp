#pragma once

#include <atomic>

#include <caf/io/network/stream_impl.hpp>
#include <caf/io/scribe.hpp>

#include "actors/transport/frame_guard.hpp"
#include "actors/transport/tls.hpp"

namespace labelmesh::actors {

/// What other threads may know of a connection.
struct Link {
  io::Identity peer;
  std::atomic<Time> last_heard{now()};  ///< any byte counts, so a long message on a slow line is no silence
  std::atomic<std::uint64_t> bytes_sent{0};
  std::atomic<std::uint64_t> bytes_received{0};
  std::atomic<int> socket{-1};  ///< while it is open

  /// Bytes that wait to be read count as heard: it is then this process that is slow.
  Seconds silence() const;
};

/// An authenticated session as a connection of CAF's middleman. Each frame is read whole and shown to the guard before
/// the BASP broker sees any of it. It lives on the middleman's thread.
class Connection final : public caf::io::scribe {
 public:
  Connection(caf::io::network::default_multiplexer& multiplexer, std::unique_ptr<Session> session,
             std::shared_ptr<Link> link, FrameGuard guard, std::function<void()> closed);

  bool consume(caf::execution_unit* context, const void* data, std::size_t size) override;
  void configure_read(caf::io::receive_policy::config) override;
  void ack_writes(bool) override {}
  std::vector<char>& wr_buf() override { return stream_.wr_buf(); }
  std::vector<char>& rd_buf() override { return *handed_; }
  void flush() override;
  void graceful_shutdown() override;
  void add_to_loop() override { stream_.activate(this); }
  void remove_from_loop() override;
  std::string addr() const override { return link_->peer.name; }
  std::uint16_t port() const override { return 0; }

  /// Ends the connection at once, and tells the broker.
  void cut();

 private:
  /// How CAF's stream moves bytes.
  struct Policy {
    Connection* owner;
    caf::io::network::rw_state read_some(std::size_t& moved, int, void* to, std::size_t size) const;
    caf::io::network::rw_state write_some(std::size_t& moved, int, const void* from, std::size_t size) const;
    bool must_read_more(int, std::size_t) const { return owner->session_->has_pending(); }
  };

  bool hand_over(caf::execution_unit* context, std::vector<char>& bytes);

  std::unique_ptr<Session> session_;
  std::shared_ptr<Link> link_;
  FrameGuard guard_;
  std::function<void()> closed_;
  caf::io::network::stream_impl<Policy> stream_;
  std::vector<char> header_;  ///< of the frame whose payload is being read
  std::vector<char>* handed_ = &header_;
};

}  // namespace labelmesh::actors
