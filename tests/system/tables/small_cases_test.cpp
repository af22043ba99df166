#include "io/data/table.hpp"
#include "tests/io/data/fixtures.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {
namespace {

/// A run on one small table.
struct SmallRun {
  Scratch folder;
  Finished run;

  explicit SmallRun(const std::string& table, const std::string& settings = "", int min_group = 1) {
    folder.write("a.csv", table);
    folder.write("c.toml", settings + fmt::format("\n[privacy]\nmin_group = {}", min_group) +
                               "\n[[client]]\nname = 'a'\ndata = 'a.csv'\n");
    run = run_labelmesh({"run", "c.toml"}, folder.path());
  }

  /// One column of labels.csv, with bars between the cells.
  std::string column(std::string_view name) const {
    BOOST_TEST_REQUIRE(run.status == 0, run.errors);
    const io::Table result(io::InputFile(folder / "out/a/labels.csv"), {});
    std::string cells;
    for (Index row = 0; row < result.rows(); ++row) cells += result.cell(row, *result.find(name)).text() + "|";
    return cells;
  }
};

constexpr auto one_neighbour = "[graph]\nneighbours = 1\n";

}  // namespace

BOOST_AUTO_TEST_SUITE(small_tables)

BOOST_AUTO_TEST_CASE(rows_that_no_label_reaches_are_unreached) {
  const SmallRun run("x,label\n0,A\n1,B\n100,?\n101,?\n", one_neighbour);
  BOOST_TEST(run.column("label") == "A|B|||");
  BOOST_TEST(run.column("source") == "given|given|unreached|unreached|");
}

BOOST_AUTO_TEST_CASE(a_label_spreads_from_a_row_that_is_no_ones_nearest) {
  BOOST_TEST(SmallRun("x,label\n0,\n1,\n10,A\n", one_neighbour).column("label") == "A|A|A|");
}

BOOST_AUTO_TEST_CASE(rows_in_other_units_get_the_same_labels) {
  const auto labels_in = [](double unit, int min_group) {
    return SmallRun(table_of("x,y,label", 200,
                             [&](int i) {
                               return fmt::format("{},{},{}", unit * (2 * (i % 2) + std::sin(i * i)),
                                                  unit * 9 * std::cos(i), i < 8 ? std::to_string(i % 2) : "");
                             }),
                    "", min_group)
        .column("label");
  };
  for (const int min_group : {1, 5})
    for (const double unit : {1e6, 1e-6}) BOOST_TEST(labels_in(unit, min_group) == labels_in(1, min_group));
}

BOOST_AUTO_TEST_CASE(copies_of_a_row_that_outnumber_the_neighbours_are_reached_and_get_one_label) {
  const SmallRun run(table_of("x,label\n1,A\n9,B\n10,", 12, [](int) { return std::string("0,"); }),
                     "[graph]\nneighbours = 2\n");
  BOOST_TEST(run.column("label") == "A|B|B|A|A|A|A|A|A|A|A|A|A|A|A|");
}

BOOST_AUTO_TEST_CASE(labels_come_back_as_typed_even_against_their_neighbours) {
  for (const int min_group : {1, 5}) {
    const SmallRun run("x,label\n0,-1\n0.1,-1\n0.2,+1\n0.3,-1\n0.4,-1\n0.5,\n9,+1\n9.1,\n9.2,\n",
                       "[graph]\nneighbours = 2\n", min_group);
    BOOST_TEST(run.column("label") == "-1|-1|+1|-1|-1|-1|+1|+1|+1|");
  }
}

BOOST_AUTO_TEST_CASE(a_long_path_is_cut_in_the_middle_or_the_run_says_that_its_rounds_ran_out) {
  const auto path = table_of("x,label", 600, [](int i) {
    return fmt::format("{},{}", i, i == 0 ? "A" : i == 599 ? "B" : "");
  });
  std::string halves;
  for (int i = 0; i < 600; ++i) halves += i < 300 ? "A|" : "B|";
  BOOST_TEST(SmallRun(path, "[graph]\nneighbours = 2\n").column("label") == halves);
  const SmallRun cut_short(path, "[graph]\nneighbours = 2\n[propagation]\nmax_rounds = 2\n");
  BOOST_TEST(cut_short.run.status == 1);
  BOOST_TEST(contains(cut_short.run.errors, "rounds"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
