#include "pipeline/stages.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(checkpoints)

BOOST_AUTO_TEST_CASE(a_checkpoint_counts_only_whole_and_for_its_own_job) {
  const Scratch scratch;
  const io::Checkpoints ours(scratch.path(), 1);
  const Matrix saved = Matrix::Random(6, 3);
  BOOST_TEST(!ours.load<Matrix>("solver"));
  ours.save("solver", saved);
  BOOST_TEST((ours.load<Matrix>("solver").value() == saved));
  BOOST_TEST(!io::Checkpoints(scratch.path(), 2).load<Matrix>("solver"));
  BOOST_TEST(!ours.load<pipeline::Neighbourhood>("solver"));

  const std::string whole = scratch.read("solver");
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string flipped = whole;
    flipped[place] ^= 4;
    for (const std::string& damaged : {flipped, whole.substr(0, place)}) {
      scratch.write("solver", damaged);
      BOOST_TEST(!ours.load<Matrix>("solver"));
    }
  }
}

// The samples are of a job with two sites of 12 rows, 3 columns and 2 classes.
BOOST_AUTO_TEST_CASE(checkpoints_of_version_1_still_open) {
  const io::Checkpoints stored(LABELMESH_SOURCE_DIR "/tests/system/recovery/checkpoints-v1", 0x955d6b3243cd2547);
  const auto completion = stored.load<pipeline::Completion>("completion").value();
  BOOST_TEST(completion.points.rows() == 24);
  BOOST_TEST(completion.labels.at(1).site_rows == 12);
  BOOST_TEST(completion.labels.at(1).texts.at(0) == "b");
  const auto graph = stored.load<pipeline::Neighbourhood>("graph").value();
  BOOST_TEST(graph.node_of_row.size() == 24U);
  BOOST_TEST(graph.weights.rows() == 24);
  BOOST_TEST(stored.load<Matrix>("solver").value().rows() == 24);
}

// Version 0.3.0 left this job unfinished, as it was allowed only one round.
BOOST_AUTO_TEST_CASE(a_job_of_rows_that_version_0_3_0_began_resumes_under_min_group_1_only) {
  for (const bool of_rows : {true, false}) {
    const Scratch scratch;
    copy(std::filesystem::path(LABELMESH_SOURCE_DIR "/tests/system/recovery/job-0.3.0"), scratch.path(),
         std::filesystem::copy_options::recursive);
    create_directory(scratch / "out");
    rename(scratch / "checkpoints", scratch / "out/.checkpoints");
    permissions(scratch / "test-only-site.key", std::filesystem::perms::owner_read);
    if (of_rows) scratch.write("cluster.toml", scratch.read("cluster.toml") + "[privacy]\nmin_group = 1\n");
    BOOST_TEST_REQUIRE(run_labelmesh({"run", scratch / "cluster.toml"}).status == 0);
    BOOST_TEST(io::Json::parse(scratch.read("out/summary.json")).value("resumed", io::Json()) ==
               (of_rows ? io::Json{"completion", "graph"} : io::Json()));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
