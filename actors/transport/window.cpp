#include "actors/transport/window.hpp"

#include "io/archive.hpp"
#include "io/resource_limits.hpp"

namespace labelmesh::actors {

void SendWindow::send(std::shared_ptr<const io::Bytes> message, Emit emit) {
  waiting_.push_back({std::move(message), std::move(emit)});
  pump();
}

void SendWindow::confirm(std::uint64_t bytes) {
  unconfirmed_ -= std::min(unconfirmed_, bytes);
  pump();
}

void SendWindow::pump() {
  while (!waiting_.empty() && has_room()) {
    Waiting& next = waiting_.front();
    const std::size_t total = next.message->size();
    const auto bytes =
        io::ByteView(*next.message).subspan(next.sent, std::min(messages::max_part_bytes, total - next.sent));
    const messages::Slice slice{total, next.sent, next.message, bytes};
    unconfirmed_ += weight(slice);
    next.emit(slice);
    next.sent += bytes.size();
    if (next.sent == total) waiting_.pop_front();
  }
}

std::optional<messages::Ack> Receipts::add(const messages::Slice& slice, bool at_once) {
  unconfirmed_ += SendWindow::weight(slice);
  if (!at_once && unconfirmed_ < SendWindow::width / 4) return std::nullopt;
  return messages::Ack{std::exchange(unconfirmed_, 0)};
}

std::uint64_t Assembly::max_size() {
  static const auto half = std::uint64_t(io::usable_memory() / 2);
  return half;
}

std::shared_ptr<const io::Bytes> Assembly::add(const messages::Slice& slice) {
  if (slice.total > max_size()) throw io::Malformed();
  if (slice.offset == 0) bytes_.clear();
  if (slice.offset != bytes_.size() || slice.offset + slice.bytes.size() > slice.total) throw io::Malformed();
  if (slice.bytes.size() == slice.total) return slice.owner;
  // Memory follows the bytes that have come, not the size that is claimed.
  if (slice.offset == 0) bytes_.reserve(std::min<std::uint64_t>(slice.total, 256 << 20));
  bytes_.insert(bytes_.end(), slice.bytes.begin(), slice.bytes.end());
  if (bytes_.size() < slice.total) return nullptr;
  return std::make_shared<io::Bytes>(std::exchange(bytes_, {}));
}

}  // namespace labelmesh::actors
