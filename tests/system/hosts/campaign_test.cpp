#include "tests/system/hosts/campaign.hpp"

// Seeded runs with faults. LABELMESH_CAMPAIGN="FIRST COUNT" chooses the seeds.
namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(campaign)

BOOST_AUTO_TEST_CASE(local_runs_survive_kills_and_stops) { Campaign(false).run(10); }

BOOST_AUTO_TEST_CASE(runs_on_hosts_survive_partitions_too, *boost::unit_test::precondition(can_make_hosts)) {
  Campaign(true).run(5);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
