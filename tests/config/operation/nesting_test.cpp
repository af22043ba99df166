#include "config/section.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::test {
namespace {

std::string repeated(const std::string& part, int times = 200'000) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

std::string error_of_toml(const std::string& text) {
  return input_error([&] {
    config::Section::parse(text, "deep.toml", [](config::Section& top) {
      std::vector<std::string> texts;
      top.texts("texts", texts);
    });
  });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(toml_nesting)

BOOST_AUTO_TEST_CASE(deep_nesting_of_any_kind_is_refused_with_its_line) {
  const std::string name = repeated("a.") + "a";
  for (const std::string& line :
       {"[" + name + "]", "[[" + name + "]]", name + " = 1", "x = {" + name + " = 1}",
        repeated("'=' . \"#\".") + "a = 1", "x = " + repeated("["), "x = " + repeated("{a = "),
        "x = " + repeated("[{a.a.a = "),
        R"(x = {a = '\', b = "\"", c = """a"""", d = '''''a''''', e = "", )" + name + " = 1}"}) {
    const std::string error = error_of_toml("# it's deep\n" + line);
    BOOST_TEST(contains(error, "deep.toml:2: "));
    BOOST_TEST(contains(error, "nested more than 16 levels deep"));
  }
}

BOOST_AUTO_TEST_CASE(dots_and_brackets_in_strings_comments_and_numbers_are_no_nesting) {
  const std::string marks = repeated(".[{", 50);
  BOOST_TEST(error_of_toml(fmt::format("# {0}\ntexts = ['{0}', \"\\\"{0}\", '''\n'{0}''', \"\"\"\"\n{0}\"\"\", {1}]",
                                       marks, repeated("0.5, ", 50))) == "no error");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
