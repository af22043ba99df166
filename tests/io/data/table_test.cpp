#include "io/data/table.hpp"

#include "io/data/csv_writer.hpp"
#include "tests/io/data/fixtures.hpp"

namespace labelmesh::test {

BOOST_AUTO_TEST_SUITE(tables)

BOOST_AUTO_TEST_CASE(a_table_reads_the_same_however_it_was_saved) {
  const std::u16string wide = u"\ufeffx\ty\tlabel\r\n1.5\t-2\till\r\n1234.5\t\t\r\n";
  for (const std::string& file : std::vector<std::string>{
           "x,y,label\n1.5,-2,ill\n1234.5,,\n",
           "\ufeffx,y,label\r\n1.5,-2,ill\r\n1234.5,NA,NA",
           "x,y,label\r1.5,-2,ill\r1234.5,?,?\r",
           "x;y;label\n1,5;-2;ill\n1.234,5;#N/A;\n;;\n;;\n",
           "sep=;\nx;y;label\n1,5;\u22122;ill\n1\u00a0234,5;-;\n",
           "x\ty\tlabel\n15e-1\t(2)\till\n1,234.5\tnull\t\n",
           "\"x\",\"y\",\"label\"\n\"1,5\",\"-2\",\"ill\"\n\"1234,5\",\"\",\"\"\n",
           " X , Y , Label \n\n 1.5 , -2.0 , \"ill\" \n  \n $1234.5 , n/a , \n\n",
           "Export of May\n\nx,y,label\n1.5,-2,ill\n1234.5,,\n",
           "Export,,\nDate:,2020-05-01,\n,,\nx,y,label\n1.5,-2,ill\n1234.5,,\n",
           ",x,y,label\n0,1.5,-2,ill\n1,1234.5,,\n",
           "\"x\",\"y\",\"label\"\n\"1\",1.5,-2,\"ill\"\n\"2\",1234.5,NA,NA\n",
           "x,y,label,\n150%,-2,ill,\n1234.5,,,\n",
           "x,y,label\n1.5,-2,ill\n1234.5,\n",
           {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()},
       })
    BOOST_TEST_CONTEXT(file) {
      const AgreedSites agreed({file});
      BOOST_TEST(agreed.cells() == "1.5 -2; 1234.5 nan");
      BOOST_TEST(labels_text(agreed.sites[0].labels()) == "0=ill");
    }
}

BOOST_AUTO_TEST_CASE(the_header_is_found_without_a_label_column) {
  for (const auto* file :
       {"1.5,2\n3,4\n", "a,b\n1.5,2\n3,4\n", "# a,b\n1.5,2\n3,4\n", "Title,\na,b\n1.5,2\n3,4\n",
        "size,size\na,b\n1.5,2\n3,4\n", ",0,1\n0,1.5,2\n1,3,4\n", "id,2019,2020\n7,1.5,2\n8,3,4\n", "1,5;2\n3;4\n"})
    BOOST_TEST(AgreedSites({file}).cells() == "1.5 2; 3 4", file);
  const AgreedSites unnamed({"1.5,2,cat\n3,4,\n"}, {.label_column = "3"});
  BOOST_TEST(labels_text(unnamed.sites[0].labels()) == "0=cat");
}

BOOST_AUTO_TEST_CASE(other_cells_settle_whether_a_mark_groups_digits) {
  BOOST_TEST(AgreedSites({"x;y\n1,234;1\n0,5;1\n"}).cells() == "1.234 1; 0.5 1");
  BOOST_TEST(AgreedSites({"x;y\n1,234;1\n0.5;1\n"}).cells() == "1234 1; 0.5 1");
  BOOST_TEST(AgreedSites({"x;y\n1.234;1,5\n999;1\n"}).cells() == "1234 1.5; 999 1");
  BOOST_TEST(AgreedSites({"x;y\n1.234;1\n999;1\n"}).cells() == "1.234 1; 999 1");
  const std::string doubtful = "x;y\n999;1\n1,234;1\n";
  BOOST_TEST(contains(refusal_of({doubtful}), R"(a.csv:3: "1,234" in column "x" may be 1.234 or 1234)"));
  BOOST_TEST(AgreedSites({doubtful}, {.decimal_mark = config::DecimalMark::point}).cells() == "999 1; 1234 1");
}

BOOST_AUTO_TEST_CASE(a_bad_table_is_refused_with_its_place_and_cause) {
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "a.csv is empty"},
           {"x,label\n", "no rows"},
           {"x,y\r\n1,2\r\n3,4\r\n5,high\r\n", R"(a.csv:4: column "y" holds numbers, but this cell is "high")"},
           {"x,y\n1,2\n3,4\n5,\x1b[2J\n", R"("\x1b[2J")"},
           {"x,y\n1,2\n1,inf\n", R"(a.csv:3: the cell in column "y" is infinite)"},
           {"x,y\n1,2\n3\n", "a.csv:3: the row has 1 cells"},
           {"x,y\n1,2\n1,2\n3,4,5\n", "a.csv:4: the row has 3 cells"},
           {"x\n1,5\n2,5\n", "a.csv:2: the row has 2 cells"},
           {"x,label\n1,\"a\n2,b\n", "a.csv:2: a quote is not closed"},
           {"id,x\n,-\na,1\n", "a.csv:2: the first row has only dashes"},
           {"x,X,label\n1,2,a\n", "columns 1 and 2 are both named"},
           {"id,x\na,1\nb,2\nTotal,3\n", "a.csv:4: the last row, \"Total\", looks like totals"},
           {"x,label\n1,caf\xe9\n", R"(a.csv:2: "caf\xe9" is not UTF-8)"},
           {"PK\3\4", "save a workbook"},
           {"\x89HDF\r\n", "is not a CSV"},
           {"x,y\n1," + std::string(100'001, 'a'), "longer than 100000 bytes"},
           {"x" + std::string(20'000, ','), "more than 20000 columns"},
           {table_of("x,label", 1001, [](int i) { return fmt::format("1,c{}", i); }), "more than 1000 classes"},
       })
    BOOST_TEST(contains(refusal_of({file}), cause));
}

BOOST_AUTO_TEST_CASE(a_stated_encoding_is_read) {
  const AgreedSites agreed({"x,label\n1,caf\xe9\n"}, {.encoding = "windows-1252"});
  BOOST_TEST(labels_text(agreed.sites[0].labels()) == "0=café");
}

BOOST_AUTO_TEST_CASE(the_quick_reader_of_numbers_agrees_with_the_full_one) {
  check_property(
      [] {
        const auto cell =
            *rc::gen::resize(18, rc::gen::container<std::string>(rc::gen::elementOf(std::string("00112345678999.,-"))));
        const auto text = cell + ";" + std::string(30, ' ');
        io::Number quick{};
        if (!io::CsvScanner(text, ';').short_number(quick)) return;
        const auto full = io::read_number(cell);
        RC_ASSERT(full && full->value == quick.value && full->marks == quick.marks);
      },
      3000);
}

BOOST_AUTO_TEST_CASE(written_cells_read_back_as_they_were) {
  check_property([] {
    const auto id = "a" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("b,;\t\"\r\n' "))) + "z";
    std::string text = "id,label\n";
    io::append_csv_row(text, {id, "1"});
    RC_ASSERT(io::Table(io::InputFile("t.csv", text), {}).cell(0, 0).text() == id);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
