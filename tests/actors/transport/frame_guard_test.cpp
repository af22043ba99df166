#include "messages/wire.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/frames.hpp"

namespace labelmesh::test {
namespace {

using actors::FrameGuard;

/// The guard of node 's', whose one reachable actor is number 5.
struct Guarded {
  explicit Guarded(io::Role role = io::Role::client, bool dialled = false)
      : guard({role, dialled, node_id('s'), [](const auto& id) { return id != node_id('t'); },
               [](auto actor) { return actor == 5; }}) {}

  /// "passed", "dropped", or the violation.
  std::string feed(const std::string& frame) {
    try {
      guard.payload_size(io::as_bytes(frame));
      std::vector<char> header(frame.begin(), frame.begin() + FrameGuard::header_size);
      payload.assign(frame.begin() + FrameGuard::header_size, frame.end());
      return guard.admit(header, payload) ? "passed" : "dropped";
    } catch (const FrameGuard::Violation& violation) {
      return violation.what();
    }
  }

  FrameGuard guard;
  std::vector<char> payload;
};

std::string after_greeting(const std::string& frame, io::Role role = io::Role::client) {
  Guarded guarded(role);
  BOOST_TEST_REQUIRE(guarded.feed(greeting_frame('c')) == "passed");
  return guarded.feed(frame);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(frame_guard)

BOOST_AUTO_TEST_CASE(a_greeted_client_reaches_exposed_actors_only) {
  BOOST_TEST(after_greeting(message_frame("hello", "x", 5)) == "passed");
  BOOST_TEST(after_greeting(frame_header(Operation::heartbeat, 0)) == "passed");
  BOOST_TEST(after_greeting(message_frame("hello", "x", 6)) == "dropped");
  std::string by_name = message_frame("hello", "x", 5);
  by_name[3] = 1;
  BOOST_TEST(after_greeting(by_name) == "dropped");
}

BOOST_AUTO_TEST_CASE(nothing_passes_before_a_proper_greeting) {
  BOOST_TEST(Guarded().feed(message_frame("hello", "x", 5)) == "data before the greeting");
  BOOST_TEST(Guarded().feed(frame_header(Operation::client_handshake, 0)) == "a frame of the wrong size");
  BOOST_TEST(Guarded().feed(frame_header(Operation::client_handshake, 3) + "abc") == "a malformed greeting");
  BOOST_TEST(Guarded(io::Role::server, true).feed(greeting_frame('c')) == "data before the greeting");
}

BOOST_AUTO_TEST_CASE(a_node_id_must_be_free_and_cannot_change) {
  for (const char fill : {'s', 't', '\0'})
    BOOST_TEST(Guarded().feed(greeting_frame(fill)) == "a node id that is not its own");
  BOOST_TEST(after_greeting(greeting_frame('d')) == "a node id that is not its own");
}

BOOST_AUTO_TEST_CASE(the_cap_is_judged_from_the_header_alone) {
  Guarded guarded;
  guarded.feed(greeting_frame('c'));
  BOOST_TEST(guarded.guard.payload_size(io::as_bytes(
                 frame_header(Operation::direct_message, FrameGuard::max_payload))) == FrameGuard::max_payload);
  BOOST_TEST(guarded.feed(frame_header(Operation::direct_message, FrameGuard::max_payload + 1)) ==
             "an oversized frame");
  BOOST_TEST(Guarded().feed(frame_header(Operation::client_handshake, 1 << 30)) == "an oversized frame");
}

BOOST_AUTO_TEST_CASE(each_role_sends_its_own_messages_only) {
  const std::string refused = "a message that its role may not send";
  for (const auto* type : {"dismissal", "request", "@exit", "@down", "hello+hello", ""})
    BOOST_TEST(after_greeting(message_frame(type, "x", 5)) == refused);
  BOOST_TEST(after_greeting(nested_frame(1000, 5)) == refused);
  BOOST_TEST(after_greeting(message_frame("product", "x", 5), io::Role::console) == refused);
  BOOST_TEST(after_greeting(message_frame("dismissal", "x", 5), io::Role::server) == "passed");
}

BOOST_AUTO_TEST_CASE(nothing_is_relayed_or_said_for_a_third_node) {
  const auto route = [](Operation operation, char from, char to) {
    return frame_header(operation, 64) + node_id_text(from) + node_id_text(to);
  };
  BOOST_TEST(after_greeting(route(Operation::routed_message, 'c', 's')) == "a kind of frame that is not allowed");
  BOOST_TEST(after_greeting(route(Operation::monitor_message, 'c', 's')) == "passed");
  BOOST_TEST(after_greeting(route(Operation::monitor_message, 'c', 'd')) == "a frame from or for a third node");
  BOOST_TEST(after_greeting(route(Operation::down_message, 'd', 's')) == "a frame from or for a third node");
}

BOOST_AUTO_TEST_CASE(the_reason_of_a_down_message_is_cut_off) {
  Guarded guarded;
  guarded.feed(greeting_frame('c'));
  BOOST_TEST(guarded.feed(frame_header(Operation::down_message, 1064) + node_id_text('c') + node_id_text('s') +
                          std::string(1000, 'x')) == "passed");
  BOOST_TEST(guarded.payload.size() == 79U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
