#include "config/cluster.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(manual)

namespace fs = std::filesystem;
const fs::path source = LABELMESH_SOURCE_DIR;
const fs::path build = fs::path(LABELMESH_PROGRAM).parent_path();

/// What stands between each `open` and the next `close`.
std::vector<std::string> spans(const std::string& text, const std::string& open, const std::string& close) {
  std::vector<std::string> found;
  for (std::size_t at = 0; (at = text.find(open, at)) != std::string::npos; at += found.back().size() + close.size()) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

std::vector<fs::path> files_under(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    if (entry.path().extension() == extension) files.push_back(entry.path());
  return files;
}

/// Runs shell commands as a user with labelmesh on the path would, and returns what they print.
std::string shell(const std::string& commands, const fs::path& folder) {
  Running running({"bash", "-e", "-o", "pipefail", "-c", "PATH=$0:/usr/bin:$PATH\n" + commands, build}, folder);
  BOOST_TEST(running.wait(600) == 0, commands << running.errors());
  return running.output();
}

BOOST_AUTO_TEST_CASE(the_commands_of_the_readme_and_the_tutorial_work) {
  for (const auto* page : {"README.md", "docs/tutorial.md"}) {
    const Scratch folder;
    fs::copy(source / "config/examples/clinics", folder.path(), fs::copy_options::recursive);
    int blocks = 0;
    for (const std::string& block : spans(io::read_file(source / page), "\n```", "\n```")) {
      const std::string body = block.substr(block.find('\n') + 1);
      // The scripts under tools/ build and test, so a test cannot call them. CI does.
      if (block.starts_with("sh\ntools/")) {
        for (const std::string& script : spans(body, "tools/", " "))
          BOOST_TEST(contains(io::read_file(source / ".ci/run"), "tools/" + script));
      } else if (block.starts_with("sh\n") || block.starts_with("python\n")) {
        shell(block.starts_with("sh") ? body : "python3 " + folder.write("block.py", body).string(), folder.path());
        ++blocks;
      }
    }
    BOOST_TEST(blocks > 0, page);
    BOOST_TEST(folder.read("out/west/labels.csv").starts_with("id,label,confidence,source\nW-1001,"), page);
  }
}

BOOST_AUTO_TEST_CASE(every_example_cluster_file_loads) {
  const auto files = files_under(source / "config/examples", ".toml");
  BOOST_TEST(files.size() >= 3U);
  for (const auto& file : files) BOOST_TEST(input_error([&] { config::load_cluster(file); }) == "no error");
}

BOOST_AUTO_TEST_CASE(every_key_of_the_cluster_file_is_in_the_manual) {
  const std::string reference = io::read_file(source / "docs/cluster-file.md") + "\n## ";
  for (const auto& setting : config::parse_cluster("[[client]]\nname = 'a'", "c.toml").settings) {
    const auto dot = setting.key.find('.');
    const std::string table = setting.key.substr(0, dot);
    // A table's section lists its keys, or names the page that does.
    std::string section =
        spans(reference, table == "client" ? "## `[[client]]`" : "## `[" + table + "]`", "\n## ").at(0);
    if (section.find("lists its keys") != std::string::npos)
      section = io::read_file(source / "docs" / spans(section, "](", ")").at(0));
    const auto names_key = [&](const std::string& cell) {
      return ('`' + cell).find('`' + setting.key.substr(dot + 1) + '`') != std::string::npos;
    };
    BOOST_TEST(std::ranges::any_of(spans(section, "\n| `", "|"), names_key), setting.key << " is missing");
  }
}

BOOST_AUTO_TEST_CASE(every_link_in_the_manual_leads_somewhere) {
  auto pages = files_under(source / "docs", ".md");
  pages.push_back(source / "README.md");
  for (const auto& page : pages)
    for (const std::string& target : spans(io::read_file(page), "](", ")"))
      if (!target.starts_with("http"))
        BOOST_TEST(exists(page.parent_path() / target.substr(0, target.find('#'))), page << ": " << target);
}

BOOST_AUTO_TEST_CASE(every_command_has_an_example_a_man_page_entry_and_completion) {
  const auto completions = [](const std::string& words, int at, const std::string& typed) {
    return shell(fmt::format("source tools/completion.bash; COMP_WORDS=({}); COMP_CWORD={}; _labelmesh labelmesh '{}'; "
                             "printf '<%s>' \"${{COMPREPLY[@]}}\"",
                             words, at, typed),
                 source);
  };
  const auto commands = spans(completions("labelmesh", 1, ""), "<", ">");
  BOOST_TEST(commands.size() >= 14U);
  for (const std::string& command : commands) {
    if (command.starts_with('-')) continue;
    BOOST_TEST(contains(run_labelmesh({command, "--help"}).output, "Example:\n  labelmesh " + command));
    BOOST_TEST(contains(io::read_file(build / "labelmesh.1"), ".SS " + command));
  }
  BOOST_TEST(completions("labelmesh run --st", 2, "--st") == "<--stay>");
}

BOOST_AUTO_TEST_CASE(another_project_can_use_the_installed_mathematics) {
  const Scratch folder;
  const std::string output =
      shell(fmt::format("cmake --install '{}' --prefix prefix >&2\n"
                        "cmake -S '{}' -B b -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix -DCMAKE_CXX_FLAGS='{}' >&2\n"
                        "cmake --build b >&2\nb/path\nprefix/bin/labelmesh --version",
                        build.string(), (source / "tests/downstream").string(), LABELMESH_SANITIZERS),
            folder.path());
  BOOST_TEST(output.starts_with("AAAAABBBBBlabelmesh "), output);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
