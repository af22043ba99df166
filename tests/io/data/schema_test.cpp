#include <fstream>

#include <nlohmann/json.hpp>

#include "io/data/json.hpp"
#include "tests/io/data/fixtures.hpp"

namespace labelmesh::test {

BOOST_AUTO_TEST_SUITE(schemas)

BOOST_AUTO_TEST_CASE(columns_are_matched_by_name) {
  const AgreedSites agreed(
      {"age,Blood  pressure,label\n1,2,a\n", "BLOOD PRESSURE,id,Age\n4,p,3\n", "age,blood pressure\n?,6\n"});
  BOOST_TEST(agreed.cells(1) == "3 4");
  BOOST_TEST(agreed.cells(2) == "nan 6");
  BOOST_TEST(agreed.sites[1].id(0) == "p");
  BOOST_TEST(agreed.sites[2].id(0) == "1");
}

BOOST_AUTO_TEST_CASE(sites_that_do_not_fit_are_named_with_the_column) {
  BOOST_TEST(contains(refusal_of({"x,y\n1,2\n", "x,z\n1,2\n"}), R"(rename = { "y" = "z" })"));
  BOOST_TEST(contains(refusal_of({"x,y,z\n1,2,3\n", "x\n1\n"}), R"(site "b" lacks 2 of the 3 columns)"));
  BOOST_TEST(AgreedSites({"x,y\n1,2\n", "x\n1\n"}).cells(1) == "1 nan");
  BOOST_TEST(refusal_of({"x,y\n1,2\n", "x\n1\n"}, {.ignore_columns = {"Y"}}) == "no error");
  BOOST_TEST(contains(refusal_of({"x,y\n1,2\n"}, {.ignore_columns = {"z"}}), R"(no site has the column "z")"));
  BOOST_TEST(contains(refusal_of({"x,y\n1,2\n"}, {.id_column = "z"}), R"(has no column "z")"));
  BOOST_TEST(contains(refusal_of({"x,sex\n1,0\n", "x,sex\n1,f\n"}),
                      R"("sex" holds numbers at site "a", but text at site "b")"));
  BOOST_TEST(contains(refusal_of({"id,label\n1,a\n"}), "no column is left"));
}

BOOST_AUTO_TEST_CASE(categories_become_indicators_at_every_site) {
  const AgreedSites agreed(
      {"x,c\n1,red\n1,Red\n1,RED \n1,blue\n1,blue\n1,blue\n", "c,x\nblue,2\n,2\nmauve,2\nred,2\n"});
  BOOST_TEST(agreed.cells(1) == "2 1 0; 2 0 0; 2 0 0; 2 0 1");
  BOOST_TEST(io::scaling_options(agreed.schema, {}).indicator == (std::vector<std::uint8_t>{0, 1, 1}));
  BOOST_TEST(AgreedSites({"c\n1\n1\n1.0\n3+\n3+\n3+\n"}, {.category_columns = {"c"}}).cells() ==
             "1 0; 1 0; 1 0; 0 1; 0 1; 0 1");
}

BOOST_AUTO_TEST_CASE(ids_and_free_text_are_left_out_with_a_note_and_never_leave_the_site) {
  const auto file = table_of("x,PatientID,count,ticket,name,remark,ward,blank", 60, [](int i) {
    return fmt::format("{},{},{},{},Kim{},seen on day {},{},", i % 7, i / 2, i * 7 % 60, 410'000'003 + 9001 * i, i / 5,
                       i, i == 0 ? "secret" : "general");
  });
  const AgreedSites agreed({file});
  BOOST_TEST(agreed.schema.features == 2);
  for (const auto* name : {"PatientID", "count", "ticket", "name", "remark", "blank"})
    BOOST_TEST(contains(agreed.notes(), fmt::format(R"(column "{}" is left out)", name)));
  const std::string sent(io::as_text(io::pack(agreed.surveys[0])));
  BOOST_TEST(contains(sent, "general"));
  for (const auto* word : {"secret", "kim", "Kim", "seen"}) BOOST_TEST(!contains(sent, word));
  BOOST_TEST(AgreedSites({file}, {.number_columns = {"count"}}).schema.features == 3);
}

BOOST_AUTO_TEST_CASE(numbers_that_name_people_are_no_features_though_they_repeat) {
  const AgreedSites agreed({"subject,Patient No,patient age,cases per user\n1,7,50,3\n1,7,51,4\n"});
  BOOST_TEST(agreed.cells() == "50 3; 51 4");
}

BOOST_AUTO_TEST_CASE(ids_outlast_a_file_that_is_saved_again) {
  const AgreedSites agreed({"id,x\np,1\n"});
  std::ofstream(agreed.scratch / "a.csv") << "id,x\nq,1\n";
  BOOST_TEST(agreed.sites[0].id(0) == "p");
}

BOOST_AUTO_TEST_CASE(a_counter_is_a_feature_where_nothing_else_varies) {
  BOOST_TEST(AgreedSites({table_of("x,y", 50, [](int i) { return fmt::format("{},0", i); })}).schema.features == 2);
}

BOOST_AUTO_TEST_CASE(a_column_that_only_names_the_site_is_left_out) {
  const AgreedSites agreed({"x,town\n1,Bern\n1,Bern\n2,Bern\n", "x,town\n1,Chur\n1,Chur\n2,Chur\n"});
  BOOST_TEST(agreed.schema.features == 1);
  BOOST_TEST(contains(agreed.notes(), "only tell the sites apart"));
}

BOOST_AUTO_TEST_CASE(an_array_joins_tables_by_the_order_of_its_columns) {
  const AgreedSites agreed({npy_file<float>("<f4", "1, 2", {5, 6}), "id,x,y\n9,1,2\n"});
  BOOST_TEST(agreed.cells(0) == "5 6");
  BOOST_TEST(contains(agreed.notes(), "in their order"));
}

BOOST_AUTO_TEST_CASE(a_stored_schema_and_scaling_read_and_write_as_they_did) {
  const auto stored = nlohmann::json::parse(R"({
    "schema": {"features": 3, "columns": [{"name": "x", "categories": []}, {"name": "c", "categories": ["a", "b"]}]},
    "scaling": {"centre": [1, 0.5, 0.5], "factor": [2, 1, 1], "unit_length": false, "standardised": true,
                "deviation": 0.5}})");
  AgreedSites later({"C,X\nB,7\n"});
  later.schema = stored["schema"].get<io::Schema>();
  BOOST_TEST(later.cells() == "7 0 1");
  BOOST_TEST(nlohmann::json(later.schema) == stored["schema"]);
  BOOST_TEST(nlohmann::json(stored["scaling"].get<math::Scaling>()) == stored["scaling"]);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
