#include "actors/restart_policy.hpp"

#include "tests/support/checks.hpp"

namespace labelmesh::actors {
BOOST_AUTO_TEST_SUITE(restart_policy)

BOOST_AUTO_TEST_CASE(it_waits_longer_each_time_and_then_gives_up) {
  RestartPolicy policy(3);
  const double first = policy.after_failure(Time(Seconds(0))).value().count();
  const double second = policy.after_failure(Time(Seconds(1))).value().count();
  BOOST_TEST(second > first);
  BOOST_TEST(policy.after_failure(Time(Seconds(2))).value().count() > second);
  BOOST_TEST(!policy.after_failure(Time(Seconds(3))));
}

BOOST_AUTO_TEST_CASE(old_failures_are_forgotten) {
  RestartPolicy policy(1);
  for (int hour = 0; hour < 5; ++hour) BOOST_TEST(policy.after_failure(Time(Seconds(3600 * hour))).has_value());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::actors
