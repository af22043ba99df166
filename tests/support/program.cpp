#include "tests/support/program.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace labelmesh::test {

bool eventually(const std::function<bool()>& holds, double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
  }
  return true;
}

Running::Running(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  if (arguments.front() == "labelmesh") arguments.front() = LABELMESH_PROGRAM;
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  const std::array<std::string, 3> streams{"/dev/null", files_ / "output", files_ / "errors"};
  pid_ = fork();
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int stream = 0; stream < 3; ++stream) dup2(open(streams[stream].c_str(), O_RDWR | O_CREAT, 0600), stream);
  closefrom(3);
  if (chdir(folder.c_str()) == 0) execvp(pointers.front(), pointers.data());
  _exit(127);
}

Running::~Running() {
  if (status()) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Running::signal(int number) const {
  if (!status_) kill(pid_, number);
}

std::optional<int> Running::status() {
  if (int raw = 0; !status_ && waitpid(pid_, &raw, WNOHANG) == pid_)
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  return status_;
}

int Running::wait(double seconds) {
  return eventually([this] { return status().has_value(); }, seconds) ? *status_ : -1;
}

Finished run_labelmesh(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), "labelmesh");
  Running running(std::move(arguments), folder);
  return {running.wait(), running.output(), running.errors()};
}

std::vector<pid_t> processes_with(const std::vector<std::string>& arguments) {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    std::string line = " ";
    std::ifstream file(entry.path() / "cmdline");
    for (std::string argument; pid > 0 && std::getline(file, argument, '\0');) line += argument + ' ';
    if (std::ranges::all_of(arguments,
                            [&](const auto& argument) { return line.find(' ' + argument + ' ') != std::string::npos; }))
      found.push_back(pid);
  }
  return found;
}

}  // namespace labelmesh::test
