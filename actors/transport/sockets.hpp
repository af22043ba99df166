#pragma once

#include "config/cluster.hpp"
#include "io/clock.hpp"
#include "io/files.hpp"

/// Sockets that never block. A "local" one is a Unix socket in the abstract namespace, which leaves no file behind.
namespace labelmesh::actors {

/// The other end cannot be reached now, but may be later.
struct Unreachable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whether this is a name that means loopback only here, as Debian's /etc/hosts maps a host's own to 127.0.1.1. To
/// other hosts it means one of this host's interfaces.
bool is_own_name_on_loopback(const std::string& host);

/// The host "*" stands for all interfaces, and so does such a name. Throws an InputError if the address cannot be used.
io::Descriptor listen_on(const config::Address& address);
io::Descriptor listen_locally(const std::string& name);
std::uint16_t port_of(const io::Descriptor& socket);

/// Throws Unreachable.
io::Descriptor connect_to(const config::Address& address, Time deadline);

/// An empty descriptor if nobody listens under that name.
io::Descriptor connect_locally(const std::string& name);

/// The address of the other end, for a message.
std::string origin_of(const io::Descriptor& socket);

/// Whether the other end is a process of this user on this host.
bool is_own_process(const io::Descriptor& socket);

/// Waits until the socket is ready for `events` of poll(2). Throws Unreachable at the deadline.
void await(const io::Descriptor& socket, short events, Time deadline);

}  // namespace labelmesh::actors
