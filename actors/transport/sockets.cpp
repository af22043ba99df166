#include "actors/transport/sockets.hpp"

#include <cstring>

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace labelmesh::actors {
namespace {

io::Descriptor new_socket(int family) {
  return io::Descriptor(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void switch_on(const io::Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof on);
}

std::shared_ptr<addrinfo> resolve(const config::Address& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found))
    throw Unreachable(gai_strerror(error));
  return {found, freeaddrinfo};
}

bool is_on_loopback(const addrinfo& found) {
  if (found.ai_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(found.ai_addr)->sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in*>(found.ai_addr)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

/// Calls bind(2) or connect(2) with an abstract name.
bool with_local_name(decltype(connect) call, const io::Descriptor& socket, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + 1 + length) == 0;
}

bool is_ready(const io::Descriptor& socket, short events, Time deadline) {
  pollfd watched{socket.get(), events};
  return poll(&watched, 1, std::max(0, int(1000 * (deadline - now()).count()))) != 0;
}

}  // namespace

bool is_own_name_on_loopback(const std::string& host) {
  in6_addr number{};
  if (inet_aton(host.c_str(), reinterpret_cast<in_addr*>(&number)) != 0 ||
      inet_pton(AF_INET6, host.c_str(), &number) == 1 || strcasestr(host.c_str(), "localhost") ||
      strcasestr(host.c_str(), "loopback"))
    return false;
  try {
    return is_on_loopback(*resolve({host}));
  } catch (const Unreachable&) {
    return false;
  }
}

io::Descriptor listen_on(const config::Address& address) {
  try {
    const bool everywhere = address.host == "*" || is_own_name_on_loopback(address.host);
    const auto found =
        resolve(everywhere ? config::Address{new_socket(AF_INET6) ? "::" : "0.0.0.0", address.port} : address);
    io::Descriptor socket = new_socket(found->ai_family);
    const int off = 0;
    if (everywhere) setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    switch_on(socket, SOL_SOCKET, SO_REUSEADDR);
    switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
    if (bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(socket.get(), SOMAXCONN) != 0)
      throw Unreachable(std::strerror(errno));
    return socket;
  } catch (const Unreachable& error) {
    throw InputError("cannot listen on {}: {}; set server.listen to a free port on an address of this host",
                     to_string(address), error.what());
  }
}

io::Descriptor listen_locally(const std::string& name) {
  io::Descriptor socket = new_socket(AF_UNIX);
  if (!with_local_name(bind, socket, name) || listen(socket.get(), SOMAXCONN) != 0)
    throw InputError("cannot listen on @{}: {}; if this cluster is running already, wait for it", name,
                     std::strerror(errno));
  return socket;
}

std::uint16_t port_of(const io::Descriptor& socket) {
  // The port has the same place in the addresses of both IP versions.
  sockaddr_in6 address{};
  socklen_t length = sizeof address;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &length);
  return ntohs(address.sin6_port);
}

io::Descriptor connect_to(const config::Address& address, Time deadline) {
  const auto found = resolve(address);
  int error = 0;
  for (const addrinfo* each = found.get(); each; each = each->ai_next) {
    io::Descriptor socket = new_socket(each->ai_family);
    switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
    error = connect(socket.get(), each->ai_addr, each->ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS) {
      // A silent address, as an IPv6 one behind a firewall often is, must leave time for the others.
      const Time start = now();
      if (each->ai_next && !is_ready(socket, POLLOUT, start + (deadline - start) / 2)) continue;
      await(socket, POLLOUT, deadline);
      socklen_t length = sizeof error;
      getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &length);
    }
    if (error == 0) return socket;
  }
  throw Unreachable(std::strerror(error));
}

io::Descriptor connect_locally(const std::string& name) {
  io::Descriptor socket = new_socket(AF_UNIX);
  return with_local_name(connect, socket, name) ? std::move(socket) : io::Descriptor();
}

std::string origin_of(const io::Descriptor& socket) {
  sockaddr_storage address{};
  socklen_t length = sizeof address;
  getpeername(socket.get(), reinterpret_cast<sockaddr*>(&address), &length);
  if (address.ss_family == AF_UNIX) return "this host";
  std::array<char, NI_MAXHOST> host{"an unknown address"};
  getnameinfo(reinterpret_cast<sockaddr*>(&address), length, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

bool is_own_process(const io::Descriptor& socket) {
  int family = 0;
  ucred peer{};
  socklen_t family_length = sizeof family;
  socklen_t peer_length = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_DOMAIN, &family, &family_length) == 0 && family == AF_UNIX &&
         getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &peer_length) == 0 && peer.uid == geteuid();
}

void await(const io::Descriptor& socket, short events, Time deadline) {
  if (!is_ready(socket, events, deadline)) throw Unreachable("it does not answer");
}

}  // namespace labelmesh::actors
