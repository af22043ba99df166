#pragma once

#include <map>

#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <spdlog/spdlog.h>

#include "actors/transport/network.hpp"
#include "actors/transport/window.hpp"
#include "io/archive.hpp"
#include "messages/local.hpp"

namespace labelmesh::actors {

/// Sends a message to an actor of this process, from any thread. Nothing happens if there is no such actor now.
template <class Handle, class T>
void tell(const Handle& to, T message) {
  if (to) caf::anon_send(to, messages::Local<T>{std::make_shared<T>(std::move(message))});
}

/// An actor of another node keeps its address when it dials again, but CAF stands a new proxy in for it. Only that
/// tells the end of its old connection, which may be reported late, from the end of its new one.
template <class Handle>
const void* proxy_of(const Handle& actor) {
  return caf::actor_cast<caf::actor_control_block*>(actor);
}

/// No greeting, command or receipt is larger.
inline constexpr std::uint64_t small_message = 64 << 10;

/// What all our actors share. It carries wire structs of any size as parts in an acknowledged window, and it replaces
/// CAF's default handlers, which would end an actor for a message that it did not expect.
template <class Interface>
class Actor : public Interface::base {
 public:
  Actor(caf::actor_config& settings, Network& network, std::string name)
      : Interface::base(settings), network_(network), name_(std::move(name)) {
    network.expose(this->id());
    this->set_default_handler([this](caf::scheduled_actor* self, caf::message_view& message) {
      spdlog::warn("the {} has dropped a message that it does not take; check that all hosts run the same labelmesh",
                   name_);
      return caf::drop(self, message);
    });
    this->set_error_handler(
        [this](caf::error& error) { spdlog::warn("the {} was sent an error: {}", name_, caf::to_string(error)); });
    this->set_down_handler([this](caf::down_msg& down) {
      channels_.erase(proxy_of(down.source));
      lost(down.source);
    });
    this->set_exception_handler([this](std::exception_ptr& thrown) -> caf::error {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& error) {
        spdlog::warn("the {} crashed: {}", name_, error.what());
      }
      return caf::sec::runtime_error;
    });
  }

  const char* name() const override { return name_.c_str(); }

  void on_exit() override { channels_.clear(); }

 protected:
  /// Called when an actor that this one has exchanged parts with has ended, or its connection has.
  virtual void lost(const caf::actor_addr&) {}

  /// Called when that actor has confirmed parts, so that there is room for more.
  virtual void confirmed(const caf::actor_addr&) {}

  /// Called when anything has come from that actor, be it only a part of a message.
  virtual void heard_from(const caf::actor_addr&) {}

  /// The bytes of the largest message that this actor takes from that one.
  virtual std::uint64_t largest_message(const caf::actor_addr&) { return UINT64_MAX; }

  /// Called before a message leaves. If it throws, the message does not.
  virtual void sending(const caf::actor_addr&, std::string_view /*content*/, const io::Bytes&) {}

  /// Sends a wire struct. Messages to one actor keep their order.
  template <class Handle, class T>
  void post(const Handle& to, const T& message) {
    post_packed<T>(to, std::make_shared<const io::Bytes>(io::pack(message)), content_of(message));
  }

  template <class T, class Handle>
  void post_packed(const Handle& to, std::shared_ptr<const io::Bytes> bytes, std::string_view content = T::wire.name) {
    sending(to.address(), content, *bytes);
    channel(caf::actor_cast<caf::actor>(to)).window.send(std::move(bytes), [this, to](messages::Slice slice) {
      this->send(to, messages::Part<T>{std::move(slice)});
    });
  }

  template <class Handle>
  const SendWindow& window(const Handle& to) {
    return channel(caf::actor_cast<caf::actor>(to)).window;
  }

  /// The sender of the current message, as the interface that the protocol gives it.
  template <class Handle>
  Handle sender() {
    return caf::actor_cast<Handle>(this->current_sender());
  }

  /// Sends a message to this actor after a while.
  template <class T>
  void remind(Seconds delay, T message) {
    this->delayed_send(handle(), std::chrono::duration_cast<std::chrono::microseconds>(delay),
                       messages::Local<T>{std::make_shared<T>(std::move(message))});
  }

  /// The behaviour of an actor with these handlers, one for each message of its interface.
  template <class... Handlers>
  typename Interface::behavior_type behave(Handlers... handlers) {
    const auto on_ack = [this](const messages::Ack& ack) {
      const auto from = sender<caf::actor_addr>();
      const auto found = channels_.find(proxy_of(from));
      if (found == channels_.end()) return;
      found->second.window.confirm(ack.bytes);
      heard_from(from);
      confirmed(from);
    };
    return {on_ack, handlers...};
  }

  /// Makes a member function the handler of a whole wire struct.
  template <class Self, class T>
  auto remote(void (Self::*handler)(T)) {
    using Message = std::remove_cvref_t<T>;
    return [this, handler](const messages::Part<Message>& part) {
      if (auto message = receive<Message>(part.slice)) (static_cast<Self*>(this)->*handler)(std::move(*message));
    };
  }

  /// Makes a member function the handler of a message from this process.
  template <class Self, class T>
  auto here(void (Self::*handler)(T)) {
    return [this, handler](const messages::Local<std::remove_cvref_t<T>>& message) {
      (static_cast<Self*>(this)->*handler)(std::move(*message.value));
    };
  }

  /// For the actor's threads, which it stops before it is destroyed: goes on in the actor.
  void then(std::function<void()> run) { tell(handle(), messages::Continuation{std::move(run)}); }
  static auto continuations() {
    return [](const messages::Local<messages::Continuation>& message) { message.value->run(); };
  }

  Network& network() { return network_; }
  Interface handle() { return caf::actor_cast<Interface>(this); }
  static Time now() { return labelmesh::now(); }

 private:
  struct Channel {
    caf::actor_addr other;  ///< keeps its proxy's place in memory from being used again
    SendWindow window;
    Assembly assembly;
    Receipts receipts;
  };

  Channel& channel(const caf::actor& other) {
    const auto [found, added] = channels_.try_emplace(proxy_of(other), Channel{other.address()});
    if (added) this->monitor(other);
    return found->second;
  }

  template <class T>
  std::optional<T> receive(const messages::Slice& slice) {
    const auto from = sender<caf::actor>();
    if (!from) return std::nullopt;
    if (const auto ack = channel(from).receipts.add(slice, T::wire.confirmed_at_once))
      this->send(caf::actor_cast<messages::Interface<>>(from), *ack);
    heard_from(from.address());
    try {
      if (slice.total > largest_message(from.address())) throw io::Malformed();
      if (const auto bytes = channel(from).assembly.add(slice)) return io::unpack<T>(*bytes);
    } catch (const io::Malformed&) {
      spdlog::warn(
          "closed a connection that carried a malformed {}, or one larger than the job or this host allows; check that "
          "both "
          "ends run the same labelmesh",
          T::wire.name);
      network_.disconnect(from.address());
    }
    return std::nullopt;
  }

  Network& network_;
  std::string name_;
  std::map<const void*, Channel> channels_;
};

}  // namespace labelmesh::actors
