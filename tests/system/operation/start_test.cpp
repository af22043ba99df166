#include <cstring>
#include <map>

#include "io/files.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
namespace {

/// The unit's ExecStart as a line for a shell, with the specifiers and doubled signs replaced as systemd would.
std::string command_of_unit(const std::string& instance, const std::string& state_folder) {
  const std::string unit = io::read_file(LABELMESH_SOURCE_DIR "/tools/labelmesh@.service");
  const std::size_t start = unit.find("\nExecStart=") + std::strlen("\nExecStart=");
  const std::map<std::string, std::string> meanings{
      {"%%", "%"}, {"$$", "$"}, {"%i", "'" + instance + "'"}, {"%S", "'" + state_folder + "'"}};
  std::string command;
  for (std::size_t at = start; unit.at(at) != '\n'; ++at)
    command += unit[at] == '%' || unit[at] == '$' ? meanings.at(unit.substr(at++, 2)) : unit.substr(at, 1);
  return command;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(starting)

BOOST_AUTO_TEST_CASE(the_launcher_sees_its_nodes_end_though_sigchld_was_ignored) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  // Only its exit status tells the launcher that a site cannot start.
  cluster.configure("[supervision]\npatience = '1h'");
  BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file()}).status == 0);
  const auto run = [&] {
    return Running({"env", "--ignore-signal=CHLD", LABELMESH_PROGRAM, "run", cluster.file()}).wait();
  };
  BOOST_TEST(run() == 0);
  cluster.folder().write("cluster.kits/site1/certificate.pem", "damaged");
  BOOST_TEST(run() == 2);
}

BOOST_AUTO_TEST_CASE(the_systemd_unit_passes_on_the_name_of_its_instance) {
  const Scratch scratch;
  permissions(scratch.write("labelmesh", "#!/bin/sh\nprintf '%s|' \"$@\"\n"), std::filesystem::perms::owner_all);
  for (const auto& [instance, name] : std::map<std::string, std::string>{
           {"st-marys", "st-marys"}, {R"(st\x2dmarys)", "st-marys"}, {R"(z\xc3\xbcrich\x20west)", "zürich west"}}) {
    Running unit(
        {"env", "PATH=" + scratch.path().string() + ":/usr/bin:/bin", "sh", "-c", command_of_unit(instance, "/state")});
    BOOST_TEST(unit.wait() == 0);
    BOOST_TEST(unit.output() == fmt::format("node|--wait|/state/labelmesh/{0}/cluster.toml|{0}|", name));
  }
}

BOOST_AUTO_TEST_CASE(a_table_name_of_400_kilobytes_is_bad_input) {
  const Scratch scratch;
  std::string name = "a";
  while (name.size() < 400'000) name += ".a";
  const Finished finished = run_labelmesh({"run", scratch.write("cluster.toml", "[" + name + "]\n")});
  BOOST_TEST(finished.status == 2);
  BOOST_TEST(contains(finished.errors, "cluster.toml:1: a dotted name"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
