#include "io/distances/distance_files.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {
namespace {

/// A site with three rows and three references, whose files a test may overwrite.
struct DistanceFiles {
  DistanceFiles() {
    folder.write("references.csv", "id,p,q,r\np,0,3,4\nq,3,0,5\nr,4,5,0\n");
    folder.write("site.csv", "id,label,p,q,r\na,x,1,2,3\nb,,4,5,6\nc,y,7,8,9\n");
    folder.write("own.csv", "0,3,4\n3,0,5\n4,5,0\n");
  }

  io::SiteDistances read() const {
    const auto cluster = config::parse_cluster(
        "[privacy]\nmin_group = 1\n[completion]\nmethod = 'descent'\nreferences = 'references.csv'\n"
        "[[client]]\nname = 'north'\ndata = 'site.csv'\ndistances = 'own.csv'\n",
        folder / "cluster.toml");
    return {io::SiteData(cluster.clients[0], cluster), cluster.clients[0], cluster};
  }

  Scratch folder;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(distance_files)

BOOST_AUTO_TEST_CASE(a_block_reads_the_same_however_it_was_saved) {
  const DistanceFiles files;
  const Matrix expected{{0, 3, 4}, {3, 0, 5}, {4, 5, 0}};
  for (const auto* text :
       {"0,3,4\n3,0,5\n4,5,0\n", "a,b,c\n0,3,4\n3,0,5\n4,5,0\n", "a,0,3,4\nb,3,0,5\nc,4,5,0\n",
        ",a,b,c\na,0,3,4\nb,3,0,5\nc,4,5,0\n", ",0,1,2\n0,0,3,4\n1,3,0,5\n2,4,5,0\n", "0,1,2\n0,3,4\n3,0,5\n4,5,0\n",
        "item;c;a;b\r\nc;0;4,0;5\r\na;4;0;3\r\nb;5;3;0\r\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,3,4\n\"2\",3,0,5\n\"3\",4,5,0\n", "id,a,b,c\na,0,,\nb,3,0,\nc,4,5,0\n"}) {
    files.folder.write("own.csv", text);
    BOOST_TEST_CONTEXT(text) { BOOST_TEST((files.read().own == expected)); }
  }
}

BOOST_AUTO_TEST_CASE(distances_that_look_like_codes_or_offsets_stay_as_they_are) {
  const DistanceFiles files;
  std::string rows = "label,p,q,r\nx,999,5000000,1\n";
  for (int row = 1; row < 30; ++row) rows += fmt::format(",{},{},1\n", 1 + row % 5, 5'000'000 + row % 3);
  files.folder.write("site.csv", rows);
  const auto cluster = config::parse_cluster(
      "[privacy]\nmin_group = 1\n[completion]\nreferences = 'references.csv'\n[[client]]\nname = 'a'\ndata = "
      "'site.csv'",
      files.folder / "cluster.toml");
  const io::SiteDistances distances(io::SiteData(cluster.clients[0], cluster), cluster.clients[0], cluster);
  BOOST_TEST((distances.to_references.row(0) == Eigen::RowVector3f(999, 5'000'000, 1)));
}

BOOST_AUTO_TEST_CASE(ids_that_are_numbers_order_the_block_too) {
  const DistanceFiles files;
  files.folder.write("site.csv", "id,label,p,q,r\n71,x,1,2,3\n72,,4,5,6\n73,y,7,8,9\n");
  for (const std::string corner : {"", "id"}) {
    files.folder.write("own.csv", corner + ",73,71,72\n73,0,4,5\n71,4,0,3\n72,5,3,0\n");
    BOOST_TEST((files.read().own == (Matrix{{0, 3, 4}, {3, 0, 5}, {4, 5, 0}})));
  }
}

BOOST_AUTO_TEST_CASE(columns_meet_their_references_by_name) {
  const DistanceFiles files;
  const io::SiteDistances plain = files.read();
  files.folder.write("site.csv", "r,id,note,q,label,p\n3,a,new,2,x,1\n6,b,old,5,,4\n9,c,,8,y,7\n");
  BOOST_TEST((files.read().to_references == plain.to_references));
  files.folder.write("own.csv", "0,3,4\n3,0,6\n4,6,0\n");
  BOOST_TEST(files.read().fingerprint(1) != plain.fingerprint(1));
}

BOOST_AUTO_TEST_CASE(a_bad_matrix_is_refused_with_its_place_and_cause) {
  for (const auto& [file, text, message] : {
           std::tuple{"own.csv", "0,3,4,1,1\n3,0,5,1,1\n4,5,0,1,1\n", "3 rows and 5 columns"},
           {"own.csv", "0,3\n3,0\n", "has 2 items, but"},
           {"own.csv", "1,0.3,0.4\n0.3,1,0.5\n0.4,0.5,1\n", "similarities"},
           {"own.csv", "a,b,c\n0,3,4\n3,0,5\n4,6,0\n", R"(from "c" to "b" is 6, but back it is 5)"},
           {"own.csv", "0,-3,4\n-3,0,5\n4,5,0\n", "item 1 and item 2 is negative"},
           {"own.csv", "a,b,c\n0,3,NA\n3,0,5\nNA,5,0\n", R"("a" and "c" is missing)"},
           {"own.csv", "a,b,c\n0,3,4\n3,0,far\n4,5,0\n", "own.csv:3"},
           {"own.csv", "a,b,z\n0,3,4\n3,0,5\n4,5,0\n", R"(the id "c")"},
           {"own.csv", ",a,b,c\nb,3,0,5\na,0,3,4\nc,4,5,0\n", "different orders"},
           {"references.csv", "p,q,r\n0,0,0\n0,0,0\n0,0,0\n", "no two reference items that differ"},
           {"references.csv", "0,3\n3,0\n", "3 columns of distances, but"},
           {"site.csv", "id,label,p,q\na,x,1,2\nb,,4,5\nc,y,7,8\n", R"(reference item "r")"},
           {"site.csv", "id,label,p,q,r\na,x,1,2,3\nb,,4,,6\nc,y,7,8,9\n",
            R"(site.csv:3: the distance to reference item "q" is missing)"},
       }) {
    const DistanceFiles files;
    files.folder.write(file, text);
    const std::string error = input_error([&] { files.read(); });
    BOOST_TEST(contains(error, file));
    BOOST_TEST(contains(error, message));
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_may_be_a_table_with_or_without_names) {
  const Scratch scratch;
  const Matrix expected{{0, 1}, {1, 0}};
  for (const auto* file : {"0,1\n1,0\n", ",p,q\np,0,1\nq,1,0\n"})
    BOOST_TEST((io::read_square_distances(scratch.write("d.csv", file), {}).distances == expected));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
