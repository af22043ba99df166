#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(training_checkpoints)

// The peers of version 0.3.0 wrote these in round 12 of a training with default settings.
BOOST_AUTO_TEST_CASE(a_training_that_version_0_3_0_began_resumes_under_min_group_1) {
  const std::filesystem::path samples = LABELMESH_SOURCE_DIR "/tests/system";
  const Scratch scratch;
  copy(samples / "recovery/job-0.3.0", scratch.path());
  permissions(scratch / "test-only-site.key", std::filesystem::perms::owner_read);
  scratch.write("cluster.toml", scratch.read("cluster.toml") + "[privacy]\nmin_group = 1\n");
  for (const std::string site : {"a", "b"})
    scratch.write("out/" + site + "/.training/0",
                  io::read_file(samples / "operation/training-0.3.0" / (site + ".checkpoint")));
  const Finished finished = run_labelmesh({"train", scratch / "cluster.toml"});
  BOOST_TEST(finished.status == 0, finished.errors);
  for (const std::string site : {"a", "b"})
    BOOST_TEST(contains(finished.errors, site + ": resuming from the checkpoint of round 12"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
