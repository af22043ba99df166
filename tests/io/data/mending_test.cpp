#include "io/data/strays.hpp"
#include "io/data/times.hpp"
#include "tests/io/data/fixtures.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(mending)

/// The codes that are found among 60 values from `low` to `high`, and `extra` ones.
std::vector<float> codes_among(float low, float high, std::vector<float> extra, const config::Data& options = {}) {
  for (int i = 0; i < 60; ++i) extra.push_back(std::lerp(low, high, float(i) / 59));
  return io::strays_among(extra, options).codes;
}

BOOST_AUTO_TEST_CASE(a_code_is_found_by_how_it_stands_apart_unless_it_is_denied) {
  using Codes = std::vector<float>;
  BOOST_TEST(codes_among(20, 90, {-999}) == Codes{-999});
  BOOST_TEST(codes_among(20, 90, {-1, -1, -1, 9999}) == (Codes{-1, 9999}));
  BOOST_TEST(codes_among(1, 5, {99, 98, 99}) == (Codes{99, 98}));
  BOOST_TEST(codes_among(600, 2000, {-200, -200, -200}) == Codes{-200});
  BOOST_TEST(codes_among(-3, 3, {999.9F}) == Codes{999.9F});
  BOOST_TEST(codes_among(20, 95, {99, 99, 99}).empty());
  BOOST_TEST(codes_among(-90, 40, {-99, -99, -99}).empty());
  BOOST_TEST(codes_among(0, 5, {-1, -1, -1}).empty());
  BOOST_TEST(codes_among(20, 90, {9999}, {.real_values = {"9999"}}).empty());
  BOOST_TEST(codes_among(20, 90, {0}, {.missing_codes = {"0", "7777"}}) == Codes{0});
}

BOOST_AUTO_TEST_CASE(a_wild_cell_is_drawn_in_and_stays_the_largest) {
  const AgreedSites agreed({table_of("x", 50, [](int i) { return i == 0 ? "1e20" : fmt::format("{}.5", i % 10); })});
  BOOST_TEST(agreed.cells().starts_with("36.5; 1.5;"), agreed.cells());
}

BOOST_AUTO_TEST_CASE(statas_missing_values_are_missing) {
  BOOST_TEST(AgreedSites({"x,y\n1.5,.a\n.z,2\n"}).cells() == "1.5 nan; nan 2");
}

BOOST_AUTO_TEST_CASE(times_are_read_in_their_usual_spellings) {
  const double noon = 1'709'294'400;  // of 1 March 2024
  for (const auto* text :
       {"2024-03-01 12:00", "2024-03-01T12:00:00Z", "2024-03-01T13:00:00.000+01:00", "01/03/2024 12:00:00",
        "1.3.2024 12.00.00", "01-Mar-24 12:00 PM", "March 1, 2024 12:00", "01MAR2024:12:00:00"})
    BOOST_TEST(io::read_time(text, true).value_or(0) == noon, text);
  BOOST_TEST(io::read_time("3/1/24", false).value_or(0) == noon - 43'200);
  BOOST_TEST(io::read_time("18:30", true).value_or(0) == 66'600);
  for (const auto* text : {"1:128", "10-19", "may", "120/80", "31/31/2024"})
    BOOST_TEST(!io::read_time(text, true), text);
}

BOOST_AUTO_TEST_CASE(times_are_left_out_unless_asked_for_and_never_become_categories) {
  const std::string file = table_of("x,day,clock,stamp", 12, [](int i) {
    return fmt::format("{}.5,{}/01/1970,{}:00,{}", i % 2, 13 + i % 2, 6 + 12 * (i % 2), 1'700'000'000 + i % 3);
  });
  const AgreedSites plain({file});
  BOOST_TEST(plain.schema.features == 1);
  BOOST_TEST(contains(plain.notes(), R"("stamp" is left out: it holds dates or times)"));
  const AgreedSites asked({file}, {.time_columns = {{"day"}, {"clock", config::TimeUse::day}}});
  BOOST_TEST(asked.schema.columns.at(2).name == "clock (sine of day)");
  BOOST_TEST((asked.cells().starts_with("0.5 12 1 ") && contains(asked.cells(), "; 1.5 13 -1 ")), asked.cells());
  BOOST_TEST(contains(refusal_of({"x,day\n1,01/02/2024\n"}, {.time_columns = {{"day"}}}), "a.csv:2: \"01/02/2024\""));
}

BOOST_AUTO_TEST_CASE(a_surveys_questions_and_rs_row_names_are_passed_over) {
  const std::string rows = "1.5,2\n3,4\n5,6\n";
  for (const std::string& file :
       {"a,b\nHow old are you?,How tall are you?\n" + rows,
        "a,b\nAge,Height\n\"{\"\"ImportId\"\":\"\"a\"\"}\",\"{\"\"ImportId\"\":\"\"b\"\"}\"\n" + rows,
        std::string("a,b\n1,1.5,2\n2,3,4\n7,5,6\n"), std::string("a,b\nann,1.5,2\nbo,3,4\ncy,5,6\n")})
    BOOST_TEST(AgreedSites({file}).cells() == "1.5 2; 3 4; 5 6", file);
  BOOST_TEST(contains(refusal_of({"a,b\nn.d.,n.d.\n" + rows}), "a.csv:2"));
}

BOOST_AUTO_TEST_CASE(other_formats_are_refused_by_name_with_the_way_to_convert_them) {
  BOOST_TEST(
      contains(refusal_of({"% Iris\n\n@RELATION iris\n@attribute x numeric\n@data\n1,2\n"}), "ARFF file; convert"));
  BOOST_TEST(contains(refusal_of({"+1 1:0.5 7:2\n-1 3:1\n"}), "svmlight (LIBSVM) file; convert"));
  BOOST_TEST(contains(refusal_of({"age  weight label\n 52    80.5 ill\n  7    22.0\n"}), "aligned with blanks"));
}

BOOST_AUTO_TEST_CASE(the_last_letter_is_kept_in_encodings_that_compose_letters) {
  BOOST_TEST(labels_text(AgreedSites({"x,label\n1,\xe0\xe1"}, {.encoding = "windows-1255"}).sites[0].labels()) ==
             "0=אב");
  BOOST_TEST(labels_text(AgreedSites({"x,label\n1,ba"}, {.encoding = "windows-1258"}).sites[0].labels()) == "0=ba");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
