#include "io/data/array.hpp"

#include <unistd.h>
#include <zlib.h>

#include "io/files.hpp"
#include "tests/io/data/fixtures.hpp"

namespace labelmesh::test {
namespace {

using namespace std::string_literals;

std::string gzipped(const std::string& content, int copies = 1) {
  const Scratch scratch;
  gzFile out = gzopen((scratch / "packed").c_str(), "wb");
  gzwrite(out, content.data(), content.size());
  gzclose(out);
  std::string members;
  for (const auto member = scratch.read("packed"); copies-- > 0;) members += member;
  return members;
}

/// The bytes 1, 2, 3 and 4 under this header.
std::string npy_under(const std::string& fields, char version = 1) {
  return "\x93NUMPY"s + version + '\0' + char(fields.size()) + std::string(version == 1 ? 1 : 3, '\0') + fields +
         "\1\2\3\4";
}

std::string labels_from(const std::string& file, const config::Data& options = {}) {
  const Scratch scratch;
  const io::SiteData site(scratch.write("x.npy", npy_file<float>("<f4", "3,", {1, 2, 3})), scratch.write("y", file),
                          options, config::Task::classification);
  return labels_text(site.labels());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(arrays)

BOOST_AUTO_TEST_CASE(every_type_and_order_gives_the_same_rows) {
  const std::string idx = "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\4"s;
  for (const auto& file : {
           npy_file<std::uint8_t>("|u1", "2, 2", {1, 2, 3, 4}),
           npy_file<std::int8_t>("|i1", "2, 2", {1, 3, 2, 4}, true),
           npy_file<std::uint16_t>(">i2", "2, 2", {0x100, 0x200, 0x300, 0x400}),
           npy_file<std::uint16_t>("<f2", "2, 2", {0x3c00, 0x4000, 0x4200, 0x4400}),
           npy_file<std::uint32_t>("<u4", "2, 1, 2", {1, 2, 3, 4}),
           npy_file<std::int64_t>("<i8", "2L, 2L", {1, 2, 3, 4}),
           npy_file<float>("<f4", "2, 2", {1, 2, 3, 4}),
           npy_file<double>("<f8", "2, 2", {1, 3, 2, 4}, true),
           idx,
           gzipped(idx),
           "\0\0\x0b\2\0\0\0\2\0\0\0\2\0\1\0\2\0\3\0\4"s,
           gzipped("x,y\n1,2\n3,4\n"),
       })
    BOOST_TEST(AgreedSites({file}).cells() == "1 2; 3 4");
}

BOOST_AUTO_TEST_CASE(a_header_is_read_however_python_allows_it_to_be_written) {
  for (const char version : {1, 2, 3})
    for (const auto* fields : {R"({"shape":(2,2),"fortran_order":True,"descr":"=u1"})",
                               "{'descr': 'u1', 'fortran_order': True, 'shape': (2, 2)}",
                               "{u'descr': u'|u1', u'fortran_order': True, u'shape': (2L, 2L)}",
                               "{'descr': '|u1', 'fortran_order':\n True, 'shape':\n (2, 2)}"})
      BOOST_TEST(AgreedSites({npy_under(fields, version)}).cells() == "1 3; 2 4", fields);
}

BOOST_AUTO_TEST_CASE(a_gzip_file_is_read_to_its_end_or_refused) {
  const std::string start = gzipped("x,y\n1,2\n");
  const std::string end = gzipped("3,4\n");
  BOOST_TEST(AgreedSites({start + gzipped("") + end + std::string(100, '\0')}).cells() == "1 2; 3 4");
  for (const auto& rest : {"3,4\n"s, '\0' + end.substr(1), end.substr(0, 1), end.substr(0, end.size() - 1)})
    BOOST_TEST(contains(refusal_of({start + rest}), "a.csv is a damaged or incomplete gzip file, near byte"));

  const Scratch scratch;
  const std::string block(1 << 22, '7');
  BOOST_TEST((io::InputFile(scratch.write("long", gzipped(block, 2))).content() == block + block));
}

BOOST_AUTO_TEST_CASE(a_pipe_is_read_whether_gzipped_or_not) {
  for (const auto& bytes : {"x\n1\n"s, gzipped("x\n1\n")}) {
    int ends[2];
    BOOST_TEST_REQUIRE(pipe(ends) == 0);
    const io::Descriptor reader(ends[0]);
    BOOST_TEST(write(io::Descriptor(ends[1]).get(), bytes.data(), bytes.size()) == std::ssize(bytes));
    BOOST_TEST(io::InputFile(fmt::format("/proc/self/fd/{}", reader.get())).content() == "x\n1\n");
  }
}

BOOST_AUTO_TEST_CASE(images_in_fortran_order_flatten_as_those_in_c_order) {
  const auto file = npy_file<std::uint8_t>("|u1", "2, 2, 3", {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11}, true);
  BOOST_TEST(AgreedSites({file}).cells() == "0 1 2 3 4 5; 6 7 8 9 10 11");
  const std::vector<RowId> second{1};
  BOOST_TEST(AgreedSites({io::Array(io::InputFile("x", file)).npy_of(second)}).cells() == "6 7 8 9 10 11");
}

BOOST_AUTO_TEST_CASE(labels_may_be_numbers_or_text) {
  BOOST_TEST(labels_from(npy_file<std::int64_t>("<i8", "3,", {7, -1, 0})) == "0=7 1=-1 2=0");
  BOOST_TEST(labels_from(npy_file<std::int64_t>("<i8", "3,", {7, -1, 0}), {.unlabelled = {"-1"}}) == "0=7 2=0");
  BOOST_TEST(labels_from(npy_file<double>("<f8", "3, 1", {2, NAN, -1}), {.unlabelled = {"-1"}}) == "0=2");
  BOOST_TEST(labels_from(npy_file<char>("|S2", "3,", {'a', 0, 0, 0, 'n', 'o'})) == "0=a 2=no");
  BOOST_TEST(labels_from(npy_file<char32_t>("<U1", "3,", {U'?', U'é', U'猫'})) == "1=é 2=猫");
  BOOST_TEST(labels_from("label\r\ncat\r\n\r\ndog\r\n") == "0=cat 2=dog");
  BOOST_TEST(labels_from("\ncat\n\n") == "1=cat");
  BOOST_TEST(contains(input_error([] { labels_from("y\na\nb\n\n"); }), "has 4 labels, but the data has 3 rows"));
}

BOOST_AUTO_TEST_CASE(a_bad_array_is_refused_with_its_cause) {
  const auto whole = npy_file<float>("<f4", "2, 2", {1, 2, 3, 4});
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {whole.substr(0, whole.size() - 1), "header promises"},
           {whole.substr(0, 20), "damaged header"},
           {gzipped(whole).substr(0, 50), "incomplete gzip"},
           {npy_file<float>("<f4", "2, 2", {1, 2, INFINITY, 4}), "row 2, column 1 is infinite"},
           {npy_file<double>("<f8", "1,", {1e300}), "larger than"},
           {npy_file<float>("|O", "1,", {1}), "Python objects"},
           {npy_file<float>("<c8", "1,", {1, 2}), R"(cells of type "<c8")"},
           {npy_file<double>("<f16", "1,", {1, 2}), R"(cells of type "<f16")"},
           {npy_under("{'descr': [('a', '|u1'), ('b', '|u1')], 'fortran_order': False, 'shape': (2,)}"),
            "named fields"},
           {npy_under("{'descr': '|u1', 'fortran_order': true, 'shape': (2, 2)}"), "damaged header"},
           {npy_under("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2)}", 4), "of version 4"},
           {npy_file<float>("<f4", "0, 3", {}), "no rows"},
           {npy_file<float>("<f4", "99999999999, 3", {}), "the limit is 50000000"},
           {npy_file<float>("<f4", "2, 4294967296, 4294967296", {}), "more than 20000 columns"},
           {gzipped(std::string(1'000'000, '0'), 2000), "unpacks to more than 128 MB"},
       })
    BOOST_TEST(contains(refusal_of({file}), cause));
  BOOST_TEST(contains(refusal_of({whole, npy_file<float>("<f4", "1, 3", {1, 2, 3})}), R"(site "b" has 3 features)"));
}

BOOST_AUTO_TEST_CASE(the_fingerprint_follows_the_content) {
  const AgreedSites agreed({"x\n1\n", "x\n1\n", "x\n2\n"});
  BOOST_TEST(agreed.sites[0].fingerprint() == agreed.sites[1].fingerprint());
  BOOST_TEST(agreed.sites[0].fingerprint() != agreed.sites[2].fingerprint());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::test
