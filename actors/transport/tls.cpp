#include "actors/transport/tls.hpp"

#include <algorithm>
#include <mutex>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "messages/wire.hpp"

namespace labelmesh::actors {
namespace {

constexpr std::string_view admitted = "welcome";

/// Our protocol's name and version, as ALPN lists them.
io::ByteView offered_protocols() {
  static const std::string list = char(messages::protocol.size()) + std::string(messages::protocol);
  return io::as_bytes(list);
}

int select_protocol(SSL*, const std::uint8_t** chosen, std::uint8_t* length, const std::uint8_t* offer, unsigned size,
                    void*) {
  if (!std::ranges::equal(io::ByteView(offer, size), offered_protocols())) return SSL_TLSEXT_ERR_ALERT_FATAL;
  *chosen = offer + 1;
  *length = *offer;
  return SSL_TLSEXT_ERR_OK;
}

}  // namespace

Admission expect(io::Role role, std::string name) {
  return [role, name = std::move(name)](const io::Identity& other) -> std::optional<std::string> {
    if (other.role == role && other.name == name) return std::nullopt;
    return fmt::format(R"(the {} "{}" answered in place of "{}"; check the address)", to_string(other.role), other.name,
                       name);
  };
}

void load_tls_algorithms() {
  static std::once_flag once;
  std::call_once(once, [] { SSL_CTX_free(SSL_CTX_new(TLS_method())); });
}

TlsContext::TlsContext(const io::Kit& kit) : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free), revocations_(kit) {
  const io::OpenKit open = io::verify_kit(kit);
  identity_ = open.holder;
  if (X509_STORE_add_cert(SSL_CTX_get_cert_store(get()), open.authority.get()) != 1 ||
      SSL_CTX_use_certificate(get(), open.certificate.get()) != 1 || SSL_CTX_use_PrivateKey(get(), open.key.get()) != 1)
    throw InputError("cannot set up TLS with the kit of \"{}\": {}; this host's openssl.cnf must allow Ed25519 keys",
                     identity_.name, io::openssl_error());

  // A context starts with the defaults in the host's openssl.cnf, which may leave out all that a kit works with.
  SSL_CTX_set_min_proto_version(get(), TLS1_3_VERSION);
  SSL_CTX_set_max_proto_version(get(), TLS1_3_VERSION);
  SSL_CTX_clear_options(get(), SSL_OP_NO_TLSv1_3);
  SSL_CTX_set1_sigalgs_list(get(), "ed25519");
  SSL_CTX_set1_client_sigalgs_list(get(), "ed25519");
  SSL_CTX_set_ciphersuites(get(), "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_verify(get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_max_cert_list(get(), 8192);
  SSL_CTX_set_num_tickets(get(), 0);
  SSL_CTX_set_session_cache_mode(get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(get(), SSL_MODE_NO_AUTO_CHAIN | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_alpn_protos(get(), offered_protocols().data(), offered_protocols().size());
  SSL_CTX_set_alpn_select_cb(get(), select_protocol, nullptr);
}

bool TlsContext::is_revoked(const io::Identity& other) const {
  const std::scoped_lock lock(mutex_);
  return revocations_.covers(other);
}

Session::Session(const TlsContext& context, io::Descriptor socket, Side side, Admission admission)
    : context_(context),
      socket_(std::move(socket)),
      descriptor_(socket_.get()),
      side_(side),
      admission_(std::move(admission)),
      tls_(SSL_new(context.get()), SSL_free) {
  SSL_set_fd(tls_.get(), descriptor_);
  // Such a session drops its keys after the handshake, so it takes the exchange that costs least.
  if (is_own_process(socket_)) SSL_set1_groups_list(tls_.get(), "X25519");
  (side == Side::dialler ? SSL_set_connect_state : SSL_set_accept_state)(tls_.get());
}

short Session::advance() {
  ERR_clear_error();
  if (verdict_.empty()) {
    if (const int result = SSL_do_handshake(tls_.get()); result != 1) return awaited(result);
    identify();
  }
  if (side_ == Side::listener) {
    if (const int result = SSL_write(tls_.get(), verdict_.data(), int(verdict_.size())); result <= 0)
      return awaited(result);
  } else if (verdict_ == admitted) {
    std::array<char, 512> theirs{};
    const int result = SSL_read(tls_.get(), theirs.data(), theirs.size());
    if (result <= 0) return awaited(result);
    verdict_.assign(theirs.data(), result);
  }
  if (verdict_ != admitted) throw Refused(verdict_);

  if (is_own_process(socket_)) {
    tls_.reset();
    const int room = 4 << 20;
    setsockopt(descriptor_, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  }
  return 0;
}

void Session::identify() {
  const std::uint8_t* protocol = nullptr;
  unsigned length = 0;
  SSL_get0_alpn_selected(tls_.get(), &protocol, &length);
  if (length == 0) throw Refused("the other end does not speak labelmesh's protocol; check the address");
  peer_ = io::identity_of(*SSL_get0_peer_certificate(tls_.get()));
  if (context_.is_revoked(peer_))
    verdict_ = fmt::format("the certificate of \"{}\" was revoked; ask the operator for a new kit", peer_.name);
  else
    verdict_ = admission_(peer_).value_or(std::string(admitted));
}

short Session::awaited(int result) {
  const int error = SSL_get_error(tls_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return POLLIN;
  if (error == SSL_ERROR_WANT_WRITE) return POLLOUT;
  const int reason = ERR_GET_REASON(ERR_peek_error());
  const std::string text = io::openssl_error();
  if (const long failure = SSL_get_verify_result(tls_.get()); failure != X509_V_OK)
    throw Refused(
        fmt::format("its certificate is from another cluster, or not valid now ({}); check the kits and the clocks",
                    X509_verify_cert_error_string(failure)));
  if (reason == SSL_R_TLSV1_ALERT_NO_APPLICATION_PROTOCOL || reason == SSL_R_NO_APPLICATION_PROTOCOL)
    throw Refused(
        "it runs another version of labelmesh, or another program; install the same one on all hosts, and check the "
        "address");
  if (reason == SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE || reason == SSL_R_TLSV1_ALERT_PROTOCOL_VERSION)
    throw Refused(fmt::format(
        "it shares no TLS settings with this host ({}); check the address, and Groups in each host's openssl.cnf",
        text));
  if (reason > SSL_AD_REASON_OFFSET && reason < SSL_AD_REASON_OFFSET + 256)
    throw Refused(fmt::format("it does not accept our certificate ({}); check the kits and the clocks", text));
  throw Unreachable(text);
}

std::optional<std::size_t> Session::moved(long result) const {
  if (result > 0) return result;
  if (!tls_) return result < 0 && (errno == EAGAIN || errno == EINTR) ? std::optional<std::size_t>(0) : std::nullopt;
  const int error = SSL_get_error(tls_.get(), int(result));
  return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE ? std::optional<std::size_t>(0) : std::nullopt;
}

std::optional<std::size_t> Session::read(void* to, std::size_t size) {
  // SSL_get_error takes any older error of this thread for a failure of this call.
  if (tls_) ERR_clear_error();
  return moved(tls_ ? SSL_read(tls_.get(), to, int(size)) : recv(descriptor_, to, size, 0));
}

std::optional<std::size_t> Session::write(const void* from, std::size_t size) {
  if (tls_) ERR_clear_error();
  return moved(tls_ ? SSL_write(tls_.get(), from, int(std::min<std::size_t>(size, 1 << 20)))
                    : send(descriptor_, from, size, MSG_NOSIGNAL));
}

bool Session::has_pending() const { return tls_ && SSL_pending(tls_.get()) > 0; }

std::unique_ptr<Session> open_session(const TlsContext& context, const std::string& local_name,
                                      const config::Address& address, Admission admission, Time deadline) {
  io::Descriptor socket = local_name.empty() ? io::Descriptor() : connect_locally(local_name);
  if (!socket && address.port == 0) throw Unreachable("it is not running on this host, and its address has no port");
  if (!socket) socket = connect_to(address, deadline);
  auto session = std::make_unique<Session>(context, std::move(socket), Session::Side::dialler, std::move(admission));
  while (const short events = session->advance()) await(session->socket(), events, deadline);
  return session;
}

}  // namespace labelmesh::actors
