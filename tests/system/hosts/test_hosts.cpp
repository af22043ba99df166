#include "tests/system/hosts/test_hosts.hpp"

#include <unistd.h>

namespace labelmesh::test {

boost::test_tools::assertion_result can_make_hosts(boost::unit_test::test_unit_id) {
  // In CI these tests fail rather than skip.
  static const bool can = std::getenv("CI") != nullptr || Running({"unshare", "--net", "--mount", "true"}).wait() == 0;
  boost::test_tools::assertion_result result(can);
  result.message() << "test hosts are network namespaces, which only root can make";
  return result;
}

TestHosts::TestHosts(const TestCluster& cluster, const LinkQuality& quality) : cluster_(cluster) {
  write_ssh_files();
  files_.write("hosts", "10.77.0.9 hub\n10.77.0.1 hub\n");
  // With delay, the hub's packets go through two taps and a wirefilter between them.
  const std::string plain = "ip address add 10.77.0.1/24 dev br0";
  const std::string delayed = fmt::format(R"(
      for tap in near far; do ip tuntap add $tap mode tap; ip link set $tap up; done
      ip link set far master br0
      ip address add 10.77.0.1/24 dev near
      vde_switch --daemon --hub --tap near --sock "$PWD/switch"
      sleep infinity | wirefilter -v "$PWD/switch:tap://far" -d {} &
      until ip link show far | grep -q LOWER_UP; do sleep 0.01; done)",
                                          quality.delay_ms);
  hub_ = std::to_string(boot(fmt::format(R"(
      ip link add br0 type bridge
      ip link set br0 up
      {0}
      nft 'add table inet faults; add set inet faults cut {{ type ipv4_addr; }}'
      for hook in input output; do
        nft "add chain inet faults $hook {{ type filter hook $hook priority 0; }}
             add rule inet faults $hook ip saddr @cut drop
             add rule inet faults $hook ip daddr @cut drop
             add rule inet faults $hook numgen inc mod 100 <= {1} accept
             add rule inet faults $hook ip saddr 10.77.0.0/24 counter drop"
      done
      echo Server listening >&2
      exec sleep infinity)",
                                         quality.delay_ms > 0 ? delayed : plain, 99 - quality.loss_percent)));

  for (int host = 0; host < count; ++host) {
    create_directory(folder_of(host));
    copy(cluster.folder() / fmt::format("site{}.csv", host), folder_of(host));
    const pid_t machine = boot(fmt::format(R"(
        ip link add eth0 type veth peer name host{0}
        ip address add 10.77.0.1{0}/24 dev eth0
        ip link set eth0 up
        mount --bind host{0} '{1}'
        mount --bind hosts /etc/hosts
        mount -t tmpfs none /run
        mkdir /run/sshd
        exec /usr/sbin/sshd -D -e -f sshd_config)",
                                           host, cluster.folder().path().string()));
    on_hub(fmt::format("nsenter -t {0} -n ip link set host{1} netns {2}; ip link set host{1} master br0 up", machine,
                       host, hub_));
  }
}

void TestHosts::write_ssh_files() const {
  for (const auto* key : {"host_key", "user_key"})
    Running({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", files_ / key}).wait();
  const std::string folder = files_.path();
  files_.write("sshd_config",
               fmt::format("HostKey {0}/host_key\nAuthorizedKeysFile {0}/user_key.pub\nStrictModes no\nPidFile none\n"
                           "MaxAuthTries 2\nPermitRootLogin yes\nSetEnv HOME={0}\n",
                           folder));
  files_.write("known_hosts", "10.77.0.* " + files_.read("host_key.pub"));
  files_.write("ssh_config",
               fmt::format("IdentityFile {0}/user_key\nIdentitiesOnly yes\nUserKnownHostsFile {0}/known_hosts\n"
                           "KexAlgorithms curve25519-sha256\n",
                           folder));
  permissions(files_.write("bin/ssh", fmt::format("#!/bin/sh\nexec /usr/bin/ssh -F {}/ssh_config \"$@\"\n", folder)),
              std::filesystem::perms::owner_all);
}

pid_t TestHosts::boot(const std::string& script) {
  Running& machine =
      machines_.emplace_back(std::vector<std::string>{"unshare", "--net", "--mount-proc", "--pid", "--fork",
                                                      "--kill-child", "sh", "-ec", "ip link set lo up" + script},
                             files_.path());
  if (!eventually([&] { return machine.status() || machine.errors().find("Server listening") != std::string::npos; }) ||
      machine.status())
    throw std::runtime_error("a test host does not start: " + machine.errors());
  return machine.pid();
}

std::vector<std::string> TestHosts::lines(const std::string& more) {
  std::vector<std::string> all;
  while (all.size() < count) all.push_back(fmt::format("host = 'root@10.77.0.1{}'\n{}", all.size(), more));
  return all;
}

Running TestHosts::labelmesh(const std::vector<std::string>& arguments) const {
  std::vector<std::string> command{
      "nsenter",        "-t", hub_, "-n", "env", fmt::format("PATH={}/bin:/usr/bin", files_.path().string()),
      LABELMESH_PROGRAM};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Running(command);
}

std::string TestHosts::on_hub(const std::string& script) const {
  Running shell({"nsenter", "-t", hub_, "-n", "sh", "-ec", script});
  if (shell.wait() != 0) throw std::runtime_error(script + ": " + shell.errors());
  return shell.output();
}

void TestHosts::cut_off(int host) const {
  on_hub(fmt::format("nft add element inet faults cut {{ 10.77.0.1{} }}", host < 0 ? "" : std::to_string(host)));
}

void TestHosts::heal() const { on_hub("nft flush set inet faults cut"); }

void TestHosts::fetch_results() const {
  for (int host = 0; host < count; ++host) {
    if (!exists(folder_of(host) / "out")) continue;
    copy(folder_of(host) / "out", cluster_.folder() / "out",
         std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
    remove_all(folder_of(host) / "out");
  }
}

}  // namespace labelmesh::test
