#include "io/data/label_file.hpp"
#include "tests/io/data/fixtures.hpp"

namespace labelmesh::test {
namespace {

std::vector<io::SiteLabels> labels_of_sites(const std::vector<std::string>& files) {
  const AgreedSites agreed(files);
  std::vector<io::SiteLabels> labels;
  for (const auto& site : agreed.sites) labels.push_back(io::unpack<io::SiteLabels>(io::pack(site.labels())));
  return labels;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(labels)

BOOST_AUTO_TEST_CASE(spellings_of_one_label_are_one_class_and_a_note_says_so) {
  const auto classes = io::agree_on_classes(labels_of_sites(
      {"x,label\n0,10\n0,1\n0,1\n0,CAFE\u0301\n0,-1\n", "x\n0\n", "x,label\n0,1.0\n0,café\n0,café \n0,9\n"}));
  BOOST_TEST(classes.names == (std::vector<std::string>{"-1", "1", "9", "10", "café"}));
  BOOST_TEST(classes.of_text[0] == (std::vector<std::int32_t>{3, 1, 4, 0}));
  BOOST_TEST(classes.of_text[2] == (std::vector<std::int32_t>{1, 4, 2}));
  BOOST_TEST_REQUIRE(classes.notes.size() == 2);
  BOOST_TEST(contains(classes.notes[0], R"("1", "1.0" are taken as one class)"));
}

BOOST_AUTO_TEST_CASE(a_job_needs_rows_with_and_without_a_label) {
  BOOST_TEST(
      contains(input_error([] { io::agree_on_classes(labels_of_sites({"x,label\n1,\n"})); }), "no site has a label"));
  const std::string full = "x,label\n1,a\n2,-1\n3,-1\n";
  BOOST_TEST(
      contains(input_error([&] { io::require_unlabelled_rows(labels_of_sites({full})); }), R"(unlabelled = ["-1"])"));
  BOOST_CHECK_NO_THROW(io::require_unlabelled_rows(labels_of_sites({full, "x\n1\n"})));
}

BOOST_AUTO_TEST_CASE(regression_targets_are_numbers) {
  const AgreedSites agreed({"x;label\n1;1.234\n2;\n3;-0,25\n"}, {}, config::Task::regression);
  BOOST_TEST(agreed.sites[0].labels().values == (std::vector{1234.0, -0.25}));
  BOOST_TEST(contains(input_error([] { AgreedSites({"x,label\n1,high\n"}, {}, config::Task::regression).cells(); }),
                      R"(a.csv:2: regression needs a number, not "high")"));
}

BOOST_AUTO_TEST_CASE(a_table_of_labels_is_matched_by_id) {
  const Scratch scratch;
  const auto read = [&](std::string_view labels) {
    return labels_text(io::SiteData(scratch.write("x.csv", "id,x\np,1\nq,2\nr,3\n"), scratch.write("y.csv", labels), {},
                                    config::Task::classification)
                           .labels());
  };
  BOOST_TEST(read("id,label\nr,cat\np,dog\n") == "0=dog 2=cat");
  BOOST_TEST(contains(input_error([&] { read("id,label\ns,cat\n"); }), R"(y.csv:2: the id "s" is not in)"));
}

BOOST_AUTO_TEST_CASE(results_keep_ids_and_labels_as_typed_and_formulas_as_text) {
  const AgreedSites agreed({"id,x,label\n007,1,+1\n=1+1,2,\n\"a,\"\"b\"\"\",3,\n-5,4,1.0\n@x,5,\n"});
  io::write_site_result(agreed.scratch / "out", agreed.sites[0],
                        {.class_names = {"-1", "+1", "-cmd"},
                         .classes = {1, 0, -1, 0, 2},
                         .confidence = {1, 0.87654F, 0, 0.05F, 0.99996F},
                         .review = {{1, -1, 1, 0.5F}, {3, 0, 2, 0.25F}}});
  BOOST_TEST(agreed.scratch.read("out/labels.csv") ==
             "id,label,confidence,source\n007,+1,1.0000,given\n'=1+1,-1,0.8765,propagated\n"
             "\"a,\"\"b\"\"\",,0.0000,unreached\n-5,1.0,0.0500,given\n'@x,'-cmd,1.0000,propagated\n");
  BOOST_TEST(
      agreed.scratch.read("out/review.csv") ==
      "id,reason,rank,label,suggested,confidence\n'=1+1,label next,1,-1,,0.5000\n-5,check label,2,1.0,-1,0.2500\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
