#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
namespace {

/// A copy of the example of strings under edit distance.
struct StringsExample {
  StringsExample() {
    copy(LABELMESH_SOURCE_DIR "/config/examples/strings", folder.path(), std::filesystem::copy_options::recursive);
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = folder.read(file);
    folder.write(file, text.replace(text.find(from), from.size(), to));
  }

  void use_descent() const {
    for (const std::string line : {"method", "sites_see"}) edit("cluster.toml", "# " + line, line);
  }

  Finished run() const { return run_labelmesh({"run", folder / "cluster.toml"}); }

  Scratch folder;
};

io::Json trial_scores(const std::filesystem::path& folder, const std::string& baselines) {
  const Finished finished = run_labelmesh({"score", folder, "--json", baselines});
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  return io::Json::parse(finished.output);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(distances_and_baselines)

BOOST_AUTO_TEST_CASE(strings_are_labelled_across_sites_by_both_methods) {
  for (const bool descent : {false, true}) {
    const StringsExample example;
    if (descent) example.use_descent();
    const Finished finished = example.run();
    BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
    BOOST_TEST(io::Json::parse(example.folder.read("out/summary.json")).contains("completion") == descent);
    BOOST_TEST(contains(example.folder.read("out/east/labels.csv"), "\ne60,"));
    const io::Json scores = trial_scores(example.folder.path(), "--alone");
    BOOST_TEST(scores["accuracy"] > 0.9);
    BOOST_TEST(scores["alone"]["sites"]["north"]["accuracy"] > 0.8);
    BOOST_TEST(scores["alone"]["sites"]["east"]["unreached"] == 60);
    BOOST_TEST(contains(run_labelmesh({"score", example.folder.path(), "--pooled"}).errors, "no rows to pool"));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_block_ends_the_run_as_bad_input) {
  const StringsExample example;
  example.use_descent();
  example.edit("west.distances.csv", "\nw1,0,", "\nw1,9,");
  const Finished finished = example.run();
  BOOST_TEST(finished.status == 2);
  BOOST_TEST(contains(finished.errors, R"(west.distances.csv: the distance from "w1" to itself is 9)"));
  example.edit("cluster.toml", "distances = \"west.distances.csv\"", "");
  BOOST_TEST(contains(example.run().errors, "distances is missing"));
}

BOOST_AUTO_TEST_CASE(pooling_uses_exact_distances_whatever_the_rank) {
  const Scratch folder;
  // The class shows only in columns that are fainter than the first, so rank 1 loses it.
  std::string table = "label,a,b,c\n";
  for (int row = 0; row < 400; ++row)
    table +=
        fmt::format("c{},{},{},{}\n", row % 2, (row - row % 2) * 0.025, row % 2 * 1.5 + row % 7 * 0.01, row % 5 * 0.01);
  BOOST_TEST_REQUIRE(run_labelmesh({"split", folder.write("all.csv", table), "-o", folder / "trial", "--sites", "2",
                                    "--split", "one-labelled"})
                         .status == 0);
  std::string text = "[data]\nscale = 'none'\n[completion]\nrank = 1\n[propagation]\nlearners = 'graph'\n";
  for (const auto* site : {"site1", "site2"}) text += fmt::format("[[client]]\nname = '{0}'\ndata = '{0}.csv'\n", site);
  BOOST_TEST_REQUIRE(run_labelmesh({"run", folder.write("trial/cluster.toml", text)}).status == 0);

  const std::string labels = folder.read("trial/out/site1/labels.csv");
  const io::Json scores = trial_scores(folder / "trial", "--baselines");
  BOOST_TEST(scores["accuracy"] < 0.7);
  BOOST_TEST(scores["pooled"]["accuracy"] == 1.0);
  BOOST_TEST(scores["alone"]["sites"]["site2"]["accuracy"] == 0.0);
  BOOST_TEST(scores["alone"]["rows"] == scores["rows"]);
  BOOST_TEST(folder.read("trial/out/site1/labels.csv") == labels);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
