#include "tools/console/dashboard.hpp"

#include "tests/support/checks.hpp"
#include "tests/tools/console/story.hpp"
#include "tools/console/words.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(console_text)

BOOST_AUTO_TEST_CASE(a_frame_fills_any_screen_exactly_and_holds_no_control_character) {
  check_property([] {
    const auto between = [](int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); };
    const int clients = between(1, 70);
    Story story(clients, between(1, clients + 1), *rc::gen::element<std::string>("c", "東京の研究所", "\x1b[2J\n\xff"));
    for (int round = 1, rounds = between(0, 20); round <= rounds; ++round) story.round(round, between(1, 1000) / 1e3);
    const tools::ScreenSize size{between(1, 200), between(1, 70)};
    const tools::Page page = tools::dashboard(story.view(tools::dashboard_depth(size)), size);
    for (const tools::Line& line : page) RC_ASSERT(line.width() == size.columns);
    RC_ASSERT(std::ranges::count_if(to_text(page), [](unsigned char byte) { return byte < ' ' || byte == 0xff; }) ==
              size.rows);
  });
}

BOOST_AUTO_TEST_CASE(when_not_all_clients_fit_those_in_trouble_do) {
  Story story(200, 199);
  for (int round = 1; round <= 5; ++round) story.round(round, 0.01);
  story.tell("node", {{"name", "c150"}, {"state", "stalled"}});
  const std::string screen = to_text(tools::dashboard(story.view(), {}));
  for (const char* part : {" c150 ", " c199 ", "·····", "and 149 more"}) BOOST_TEST(contains(screen, part));
}

BOOST_AUTO_TEST_CASE(a_completed_name_reads_back_as_that_name) {
  for (const std::string name : {"north", "north east", R"(a"b\c)", "x#1", "zürich"}) {
    const std::string line = "drain " + name.substr(0, 1);
    const auto found = tools::complete_word(line, [&](const auto&) { return std::vector{name, std::string("other")}; });
    BOOST_TEST(tools::split_words(line.substr(0, found.from) + found.replacement) ==
               (std::vector<std::string>{"drain", name}));
  }
  const auto labs = [](const auto&) { return std::vector<std::string>{"lab ä", "lab ö"}; };
  BOOST_TEST(tools::complete_word("logs ", labs).replacement == "\"lab ");
  BOOST_TEST(tools::complete_word("logs \"lab ö", labs).replacement == "\"lab ö\" ");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
