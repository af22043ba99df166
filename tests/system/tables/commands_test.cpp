#include "tests/io/data/fixtures.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {
namespace {

/// Odd rows are ill. They have a fever, which a weight in grams would drown without scaling.
struct Patient {
  double temperature;
  int weight;
  std::string diagnosis;

  explicit Patient(int i)
      : temperature(36.5 + 2.5 * (i % 2) + 0.1 * (i % 7)),
        weight(60'000 + 500 * (i * 7 % 31)),
        diagnosis(i % 2 ? "ill" : "well") {}
};

}  // namespace

BOOST_AUTO_TEST_SUITE(table_commands)

BOOST_AUTO_TEST_CASE(exports_that_were_saved_in_different_ways_go_through_init_and_run) {
  const Scratch folder;
  folder.write("north.csv", table_of("Chart,Temperature,Weight,Diagnosis", 60, [](int i) {
                 const Patient patient(i);
                 return fmt::format("N{},{:.1f},{},{}", i, patient.temperature,
                                    i == 9 ? "NA" : std::to_string(patient.weight), i < 6 ? patient.diagnosis : "");
               }));
  folder.write("south.csv", table_of("\ufeffExport;;\r\nweight;chart;temperature\r", 40, [](int i) {
                 const Patient patient(i);
                 const auto tenths = std::lround(10 * patient.temperature);
                 return fmt::format("{}.{:03};S{};{},{}\r", patient.weight / 1000, patient.weight % 1000, i,
                                    tenths / 10, tenths % 10);
               }));
  const auto init = run_labelmesh({"init", "north.csv", "south.csv"}, folder.path());
  BOOST_TEST_REQUIRE(init.status == 0, init.errors);
  BOOST_TEST(contains(init.output, R"(labels: column "Diagnosis")"));
  const auto run = run_labelmesh({"run", "cluster.toml"}, folder.path());
  BOOST_TEST_REQUIRE(run.status == 0, run.errors);
  const auto south = folder.read("out/south/labels.csv");
  for (int i = 0; i < 40; ++i) BOOST_TEST(contains(south, fmt::format("\nS{},{},", i, Patient(i).diagnosis)));
}

BOOST_AUTO_TEST_CASE(init_replaces_a_cluster_file_only_when_told_to) {
  const Scratch folder;
  folder.write("a.csv", "x,label\n1,a\n2,\n");
  folder.write("cluster.toml", "# mine");
  BOOST_TEST(run_labelmesh({"init", "a.csv"}, folder.path()).status == 2);
  BOOST_TEST(folder.read("cluster.toml") == "# mine");
  BOOST_TEST(run_labelmesh({"init", "--force", "a.csv"}, folder.path()).status == 0);
  BOOST_TEST(contains(folder.read("cluster.toml"), R"(data = "a.csv")"));
}

BOOST_AUTO_TEST_CASE(a_trial_is_split_run_and_scored_on_its_hidden_rows) {
  const Scratch folder;
  folder.write("set.csv", table_of("temperature,weight,state", 120, [](int i) {
                 const Patient patient(i);
                 return fmt::format("{:.1f},{},{}", patient.temperature, patient.weight, patient.diagnosis);
               }));
  BOOST_TEST_REQUIRE(run_labelmesh({"split", "set.csv", "--sites", "3", "--labels", "5"}, folder.path()).status == 0);
  BOOST_TEST(run_labelmesh({"score", "trial"}, folder.path()).status == 2);
  BOOST_TEST_REQUIRE(run_labelmesh({"run", "trial/cluster.toml"}, folder.path()).status == 0);
  BOOST_TEST(
      contains(run_labelmesh({"score", "trial"}, folder.path()).output, "all sites    100.0% right on 110 rows"));
}

BOOST_AUTO_TEST_CASE(a_run_on_bad_tables_names_the_cause_and_writes_no_labels) {
  for (const auto& [second, cause] : std::vector<std::pair<std::string, std::string>>{
           {"x,y,label\n1,2,\n1,3,\n2,tall,\n", R"(b.csv:4: column "y" holds numbers)"},
           {"x,z,label\n1,1,\n1,2,\n2,1,\n2,2,\n4,1,\n", R"(site "a" has no column "z")"},
           {"x,label\n1,\n", R"(b.csv has no feature column "y")"},
           {"x,y,label\n1,2,-1\n1,3,-1\n2,2,-1\n2,3,-1\n1,1,-1\n", R"(unlabelled = ["-1"])"},
       }) {
    const Scratch folder;
    folder.write("a.csv", "x,y,label\n1,2,a\n2,3,b\n1,2,a\n2,3,b\n3,3,b\n");
    folder.write("b.csv", second);
    folder.write("c.toml", "client = [{name = 'a', data = 'a.csv'}, {name = 'b', data = 'b.csv'}]");
    const auto run = run_labelmesh({"run", "c.toml"}, folder.path());
    BOOST_TEST(run.status == 2);
    BOOST_TEST(contains(run.errors, cause));
    BOOST_TEST(!exists(folder / "out/a/labels.csv"));
  }
}

#ifndef __SANITIZE_ADDRESS__  // which reserves more address space than any cap allows
BOOST_AUTO_TEST_CASE(a_table_too_large_for_a_memory_cap_is_refused) {
  const Scratch folder;
  // 40 MB of text, and 160 MB as numbers.
  const std::string row = "1" + std::string(9999, ',');
  folder.write("a.csv", table_of(row, 4000, [&](int) -> const std::string& { return row; }));
  Running init({"sh", "-c", R"(ulimit -v 150000; exec "$0" init a.csv)", LABELMESH_PROGRAM}, folder.path());
  BOOST_TEST(init.wait() == 2);
  BOOST_TEST(contains(init.errors(), "a.csv does not fit in the memory"));
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
