#include "tests/support/watching.hpp"

#include <fstream>
#include <thread>

#include <netinet/in.h>
#include <unistd.h>

namespace labelmesh::test {

bool long_tests() { return std::getenv("LABELMESH_LONG_TESTS") != nullptr; }

bool signal_node(const TestCluster& cluster, const std::string& node, int signal) {
  const pid_t process = cluster.pid_of(node);
  return process > 0 && kill(process, signal) == 0;
}

config::Address server_address(const TestCluster& cluster) {
  if (!cluster.await("listening")) throw std::runtime_error("the server does not listen");
  return config::parse_address(cluster.events("listening").back()["address"].get<std::string>()).value();
}

std::uint16_t free_port() {
  const io::Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), plain, size) != 0 || getsockname(probe.get(), plain, &size) != 0)
    throw std::runtime_error("no port is free");
  return ntohs(address.sin_port);
}

std::vector<std::string> run_for_weighing(const TestCluster& cluster) {
  return {"sh", "-c", R"(ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=0 exec "$0" run "$1")", LABELMESH_PROGRAM,
          cluster.file()};
}

double resident_megabytes(pid_t process) {
  double all_pages = 0;
  double resident_pages = 0;
  if (!(std::ifstream(fmt::format("/proc/{}/statm", process)) >> all_pages >> resident_pages))
    throw std::runtime_error("the process is gone");
  return resident_pages * getpagesize() / 1e6;
}

double cpu_seconds(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
    throw std::runtime_error("the process is gone");
  return double(used.tv_sec) + 1e-9 * double(used.tv_nsec);
}

void let_pass(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

}  // namespace labelmesh::test
