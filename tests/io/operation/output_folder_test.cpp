#include "io/output_folder.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::io {

BOOST_AUTO_TEST_CASE(half_a_line_of_a_killed_server_is_dropped_from_the_events) {
  const test::Scratch scratch;
  const std::string whole = "{\"event\":\"start\"}\n";
  const OutputFolder folder(scratch.path());
  scratch.write("events.jsonl", whole + "{\"eve");
  EventLog events;
  folder.begin(events, true);
  BOOST_TEST(scratch.read("events.jsonl") == whole);

  scratch.write("events.jsonl", whole + "{\"eve");
  folder.fail({{"error", "the server has died"}});
  BOOST_TEST(scratch.read("events.jsonl") == whole);
}

}  // namespace labelmesh::io
