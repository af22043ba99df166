#include <sys/socket.h>
#include <unistd.h>

#include "actors/transport/connection.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::actors {
BOOST_AUTO_TEST_SUITE(silence)

BOOST_AUTO_TEST_CASE(a_peer_whose_bytes_wait_to_be_read_is_not_silent) {
  std::array<int, 2> ends{};
  BOOST_TEST_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const io::Descriptor ours(ends[0]);
  const io::Descriptor theirs(ends[1]);
  const Link link{.last_heard = now() - Seconds(60), .socket = ours.get()};
  BOOST_TEST(link.silence().count() > 59);
  BOOST_TEST_REQUIRE(write(theirs.get(), "x", 1) == 1);
  BOOST_TEST(link.silence().count() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::actors
