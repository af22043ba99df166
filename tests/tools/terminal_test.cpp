#include "tools/terminal.hpp"

#include "tests/support/checks.hpp"

namespace labelmesh::tools {
BOOST_AUTO_TEST_SUITE(terminal_text)

BOOST_AUTO_TEST_CASE(escape_codes_are_shown_and_not_obeyed) {
  BOOST_TEST(printable("Zürich\n") == "Zürich\n");
  BOOST_TEST(printable("\x1b[2J\r") == "\\x1b[2J\\x0d");
  BOOST_TEST(printable("\xc2\x9b"
                       "31m") == "\\xc2\\x9b31m");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::tools
