#include "io/answers/answers.hpp"

#include <fmt/ranges.h>

#include "io/data/site_data.hpp"
#include "io/journal.hpp"
#include "io/stewardship/consent.hpp"
#include "math/graph/targets.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::io {

struct AnsweredSite {
  std::unique_ptr<SiteData> read(const std::string& table) const {
    folder.write("site.csv", table);
    return std::make_unique<SiteData>(cluster.clients[0], cluster);
  }

  void answer(const SiteData& data, RowId row, const std::string& label) const {
    const std::string* source = data.source_labels().of_row(row);
    append_answer(file, {data.marks().mark(row), label, source ? *source : ""});
  }

  /// Each row's label, with a dash for none.
  std::string labels_of(const std::string& table) const {
    const auto data = read(table);
    std::string text;
    for (RowId row = 0; row < data->rows(); ++row)
      text += data->labels().of_row(row) ? *data->labels().of_row(row) : "-";
    return text;
  }

  test::Scratch folder;
  config::Cluster cluster =
      config::load_cluster(folder.write("cluster.toml", "[[client]]\nname = 'site'\ndata = 'site.csv'"));
  std::filesystem::path file = cluster.answers_file(cluster.clients[0]);
};

BOOST_FIXTURE_TEST_SUITE(answers, AnsweredSite)

BOOST_AUTO_TEST_CASE(answers_follow_their_rows_through_sorting_edits_and_deletions) {
  test::check_property(
      [this](std::uint32_t seed, bool with_ids) {
        remove(file);
        math::Random random(seed);
        const Matrix cells = math::gaussian(30, 12, random);
        std::vector<RowId> order = math::row_range(0, 30);
        const auto table = [&](RowId edited, bool further_column) {
          std::string text =
              fmt::format("{}a,b,c,d,e,f,g,h,i,j,k,l{}\n", with_ids ? "id," : "", further_column ? ",new" : "");
          for (const RowId row : order) {
            Eigen::RowVectorXf own = cells.row(row);
            if (row == edited) own[seed % 12] += 1;
            text += fmt::format("{}{:.3f}{}\n", with_ids ? fmt::format("p{},", row) : "",
                                fmt::join(std::span(own.data(), 12), ","),
                                further_column ? fmt::format(",{}", row % 7) : "");
          }
          return text;
        };
        const auto first = read(table(99, false));
        for (RowId row = 0; row < 10; ++row) answer(*first, row, std::to_string(row));
        order.erase(order.begin() + 3);
        std::ranges::shuffle(order, random);
        std::string expected;
        for (const RowId row : order) expected += row < 10 ? std::to_string(row) : "-";
        RC_ASSERT(labels_of(table(5, true)) == expected);
        RC_ASSERT(read(table(5, true))->answers().homeless == 1);
      },
      20);
}

BOOST_AUTO_TEST_CASE(an_answer_never_passes_to_a_row_that_is_only_alike) {
  answer(*read("a,b,c\n1,2,3\n1,2,4\n9,8,7\n"), 0, "x");
  BOOST_TEST(labels_of("c,a,b\n7,9,8\n4.0,1,2\n3.0,1,2\n") == "--x");
  BOOST_TEST(labels_of("a,b,c\n1,2,4\n9,8,7\n") == "--");
}

BOOST_AUTO_TEST_CASE(equal_rows_and_rows_of_one_id_each_keep_their_own) {
  const auto data = read("id,a,b\np,1,2\np,5,6\nq,3,3\nq,3,3\n");
  answer(*data, 1, "x");
  answer(*data, 3, "y");
  BOOST_TEST(labels_of("id,a,b\nq,3,3\np,5,6\np,7,7\nq,3,3\np,1,2\n") == "-x-y-");
}

BOOST_AUTO_TEST_CASE(the_later_of_an_answer_and_the_source_counts) {
  const auto data = read("id,a,label\np,1,old\nq,2,\nr,3,\n");
  for (const RowId row : {0, 1, 2}) answer(*data, row, "A");
  answer(*data, 2, "B");
  BOOST_TEST(labels_of("id,a,label\np,1,old\nq,2,\nr,3,\n") == "AAB");
  BOOST_TEST(labels_of("id,a,label\np,1,C\nq,2,D\nr,3,\n") == "CDB");
  undo_last_answer(file);
  BOOST_TEST(labels_of("id,a,label\np,1,old\nq,2,\nr,3,\n") == "AAA");
}

BOOST_AUTO_TEST_CASE(a_line_cut_short_by_a_crash_does_not_count_and_other_damage_is_named) {
  const std::string table = "id,a\np,1\nq,2\nr,3\n";
  const auto data = read(table);
  answer(*data, 0, "x");
  answer(*data, 1, "y");
  const std::string whole = folder.read(file);
  folder.write(file, whole.substr(0, whole.size() - 9));
  BOOST_TEST(labels_of(table) == "x--");
  answer(*data, 2, "z");
  BOOST_TEST(labels_of(table) == "x-z");
  folder.write(file, whole.substr(0, whole.size() - 1));
  answer(*data, 2, "z");
  BOOST_TEST(labels_of(table) == "xyz");
  for (std::size_t size = whole.find('\n') + 1; size + 1 < whole.size(); ++size) {
    folder.write(file, whole.substr(0, size) + std::string(size % 2, '\0'));
    BOOST_TEST(labels_of(table) == "x--");
  }
  std::string as_one_line = whole;
  std::ranges::replace(as_one_line, '\n', '\r');
  folder.write(file, as_one_line);
  answer(*data, 2, "z");
  BOOST_TEST(folder.read(file).starts_with(as_one_line));
  BOOST_TEST(test::contains(test::input_error([&] { read(table); }), "site.answers.jsonl:1: the line is not as"));
  folder.write(file, whole + "{\"version\":1}\n");
  BOOST_TEST(test::contains(test::input_error([&] { read(table); }), "site.answers.jsonl:3: the line is not as"));
}

BOOST_AUTO_TEST_CASE(the_files_of_version_1_open) {
  const auto kept = config::load_cluster(LABELMESH_SOURCE_DIR "/tests/io/answers/site-v1/cluster.toml");
  const SiteData data(kept.clients[0], kept);
  BOOST_TEST(data.labels().rows == (std::vector<RowId>{0, 1, 2, 3}));
  BOOST_TEST(data.answers().of_row.size() == 4U);
  BOOST_TEST(data.answers().homeless == 0);
  const ConsentStore consent(kept, kept.clients[0]);
  BOOST_TEST(Exposure::of(kept, kept.clients[0]).beyond(consent.agreed().value()).empty());
  BOOST_TEST(consent.has_approved(consent.pending().value()));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::io
