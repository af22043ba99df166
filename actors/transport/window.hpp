#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "messages/part.hpp"

namespace labelmesh::actors {

/// The sending end of one stream of messages. CAF has no back-pressure, so a message leaves in slices, and only a few
/// are ever unconfirmed. What waits for a stalled peer is held here once, and can be dropped.
class SendWindow {
 public:
  static constexpr std::size_t width = 4 * messages::max_part_bytes;
  using Emit = std::function<void(messages::Slice)>;

  /// What a slice counts for in the window, so that empty messages count too.
  static std::size_t weight(const messages::Slice& slice) { return slice.bytes.size() + 64; }

  void send(std::shared_ptr<const io::Bytes> message, Emit emit);
  void confirm(std::uint64_t bytes);

  /// Whether the peer has confirmed everything.
  bool idle() const { return unconfirmed_ == 0; }

  /// Whether another message would start to leave at once.
  bool has_room() const { return unconfirmed_ < width; }

 private:
  struct Waiting {
    std::shared_ptr<const io::Bytes> message;
    Emit emit;
    std::size_t sent = 0;
  };
  void pump();

  std::deque<Waiting> waiting_;
  std::size_t unconfirmed_ = 0;
};

/// Decides when the receiving end confirms. Each confirmation wakes the sender, so they are saved up.
class Receipts {
 public:
  std::optional<messages::Ack> add(const messages::Slice& slice, bool at_once);

 private:
  std::uint64_t unconfirmed_ = 0;
};

/// The receiving end: joins slices into messages.
class Assembly {
 public:
  /// Half of the memory that this process can have, as a message is held twice while it is unpacked.
  static std::uint64_t max_size();

  /// The message, if this slice completes it. Throws io::Malformed if the slice does not continue the last,
  /// or if the message is too large.
  std::shared_ptr<const io::Bytes> add(const messages::Slice& slice);

 private:
  io::Bytes bytes_;
};

}  // namespace labelmesh::actors
