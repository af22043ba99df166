#include "tests/support/checks.hpp"
#include "tests/tools/console/story.hpp"
#include "tools/console/looks.hpp"
#include "tools/console/round_times.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(cluster_view)

BOOST_AUTO_TEST_CASE(a_late_reply_finds_its_round_before_or_after_that_is_reported) {
  Story story(4, 2);
  story.late(1, 2, 0.25);
  story.round(1, 0.125);
  story.late(2, 3, 0.5);
  story.round(2, 0.125);
  story.late(1, 3, 2);
  const auto rounds = tools::show_rounds(story.view()).json["rounds"];
  BOOST_TEST(rounds[0]["late"].dump() == R"([{"node":"c2","seconds":0.25},{"node":"c3","seconds":2.0}])");
  BOOST_TEST(rounds[1]["late"].dump() == R"([{"node":"c3","seconds":0.5}])");
  BOOST_TEST(rounds[1]["missing"].dump() == R"([{"node":"c2"}])");
  BOOST_TEST(tools::waiting_of(story.view()).avoided == (2 - 0.125) + (0.5 - 0.125));
}

BOOST_AUTO_TEST_CASE(a_long_job_keeps_its_latest_rounds_and_an_even_sample_of_the_others) {
  Story story(3, 2);
  constexpr int count = 5000;
  for (int round = 1; round <= count; ++round) {
    story.round(round, 1);
    story.late(round, 2, 3);
    story.tell("pause");
  }
  const auto view = story.view();
  BOOST_TEST(view.notes.size() == actors::Observer::latest_notes);
  BOOST_TEST(view.sampled < actors::Observer::sampled_rounds);
  BOOST_TEST(view.rounds.size() == view.sampled + actors::Observer::latest_rounds);
  for (std::int64_t place = 0; place < std::ssize(view.rounds); ++place)
    BOOST_TEST(view.rounds[place].number ==
               (place < view.sampled ? 1 + place * view.stride : count + 1 + place - std::ssize(view.rounds)));
  BOOST_TEST(view.clients[0].first == count);
  BOOST_TEST(view.clients[2].first == 0);
  BOOST_TEST(tools::waiting_of(view).avoided == 2.0 * count, boost::test_tools::tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(a_silent_holder_is_waited_for_once) {
  Story story(3, 2);
  for (int round = 1; round <= 10; ++round) story.round(round, 1);
  BOOST_TEST(tools::waiting_of(story.view()).rounds == 10);
  BOOST_TEST(tools::waiting_of(story.view()).avoided == 9);
}

BOOST_AUTO_TEST_CASE(a_crash_goes_on_with_the_job_and_a_new_job_starts_afresh) {
  Story story(3, 2);
  story.round(1, 1);
  story.tell("start");
  BOOST_TEST(story.view().rounds.size() == 1U);
  story.tell("finished", {{"exit_status", 0}, {"summary", {{"status", "converged"}}}});
  BOOST_TEST(tools::stage_of(story.view()) == "finished");
  story.tell("start");
  BOOST_TEST(story.view().rounds.empty());
  BOOST_TEST(tools::stage_of(story.view()) == "starting");
}

BOOST_AUTO_TEST_CASE(latency_gives_percentiles_and_the_fit) {
  Story story(2, 1);
  for (int round = 1; round <= 100; ++round) story.round(round, round);
  const auto json = tools::show_latency(story.view()).json;
  BOOST_TEST(json["rounds"].dump() == R"({"count":100,"p50":50.0,"p90":90.0,"p99":99.0,"max":100.0})");
  BOOST_TEST(json["missing"] == 100);
  BOOST_TEST(json["model"]["shift"] == 1);
  BOOST_TEST(json["model"]["expected_round"] == 1 + 49.5 / 2);
}

BOOST_AUTO_TEST_CASE(training_shows_its_objective) {
  Story story(2, 2);
  story.tell("round", {{"stage", "training"}, {"round", 7}, {"objective", 0.5}});
  BOOST_TEST(contains(tools::to_text(tools::show_status(story.view()).page), "7 of training; objective 0.5"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
