#pragma once

#include <functional>
#include <mutex>

#include "actors/transport/sockets.hpp"
#include "io/trust/revocations.hpp"

namespace labelmesh::actors {

/// The two ends do not belong together. Trying again will not help.
struct Refused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Decides on a verified identity: the reason to turn it away, or nothing.
using Admission = std::function<std::optional<std::string>(const io::Identity&)>;

/// Admits only the holder of this role and name.
Admission expect(io::Role role, std::string name);

/// Does the part of setting up TLS that needs no kit, so that forked processes need not each do it.
void load_tls_algorithms();

/// A kit, ready for mutual TLS 1.3. Throws an InputError if its files do not fit together.
class TlsContext {
 public:
  explicit TlsContext(const io::Kit& kit);
  SSL_CTX* get() const { return context_.get(); }
  const io::Identity& identity() const { return identity_; }
  bool is_revoked(const io::Identity& other) const;

  /// Calls `use` with the revocations, which no other thread has meanwhile.
  template <class Use>
  auto with_revocations(Use&& use) {
    const std::scoped_lock lock(mutex_);
    return use(revocations_);
  }

 private:
  std::shared_ptr<SSL_CTX> context_;
  io::Identity identity_;
  mutable std::mutex mutex_;
  io::Revocations revocations_;
};

/// A connection whose ends prove who they are before anything else is sent. After the TLS handshake the listener says
/// whether it admits the dialler, and if not, why. Between two processes of one user, over a Unix socket, the bytes
/// then go unencrypted: only the kernel sees them.
class Session {
 public:
  enum class Side { dialler, listener };
  Session(const TlsContext& context, io::Descriptor socket, Side side, Admission admission);

  /// Takes the handshake as far as it goes without waiting. Returns the poll(2) events to wait for, or 0 when it is
  /// complete. Throws Refused or Unreachable.
  short advance();

  const io::Identity& peer() const { return peer_; }
  Side side() const { return side_; }
  io::Descriptor& socket() { return socket_; }

  /// The number of bytes moved, which is 0 if the socket is not ready; nothing if the connection has ended.
  std::optional<std::size_t> read(void* to, std::size_t size);
  std::optional<std::size_t> write(const void* from, std::size_t size);

  /// Whether decrypted bytes are waiting, of which poll(2) knows nothing.
  bool has_pending() const;

 private:
  short awaited(int result);
  void identify();
  std::optional<std::size_t> moved(long result) const;

  const TlsContext& context_;
  io::Descriptor socket_;
  int descriptor_;
  Side side_;
  Admission admission_;
  std::shared_ptr<SSL> tls_;
  io::Identity peer_;
  std::string verdict_;
};

/// Connects and completes the handshake: to the local socket if somebody listens there, else to the address.
std::unique_ptr<Session> open_session(const TlsContext& context, const std::string& local_name,
                                      const config::Address& address, Admission admission, Time deadline);

}  // namespace labelmesh::actors
