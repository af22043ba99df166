#include "actors/transport/tls.hpp"

#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include "tests/support/checks.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(tls)

BOOST_AUTO_TEST_CASE(an_older_error_of_the_thread_does_not_end_a_session) {
  using actors::Session;
  const io::Credential authority = io::make_authority();
  const actors::TlsContext context({"", authority.certificate, io::issue(authority, io::Role::client, "north")});
  const auto admission = actors::expect(io::Role::client, "north");
  const auto deadline = now() + Seconds(20);
  const io::Descriptor port = actors::listen_on({});
  Session dialler(context, actors::connect_to({"127.0.0.1", actors::port_of(port)}, deadline), Session::Side::dialler,
                  admission);
  actors::await(port, POLLIN, deadline);
  Session listener(context, io::Descriptor(accept4(port.get(), nullptr, nullptr, SOCK_NONBLOCK)),
                   Session::Side::listener, admission);
  for (bool listening = true; dialler.advance() != 0 && now() < deadline;)
    listening = listening && listener.advance() != 0;
  BOOST_TEST_REQUIRE(dialler.peer().name == "north");

  BOOST_TEST_REQUIRE(!io::parse_certificate("none"));
  BOOST_TEST_REQUIRE(ERR_peek_error() != 0U);
  char byte = 0;
  BOOST_TEST((dialler.read(&byte, 1) == 0U));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
