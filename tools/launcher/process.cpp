#include "tools/launcher/process.hpp"

#include <csignal>
#include <cstring>

#include <bsd/unistd.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

namespace labelmesh::tools {
namespace {

/// The ends to read and to write.
std::pair<io::Descriptor, io::Descriptor> make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    throw std::runtime_error(fmt::format("cannot make a pipe: {}; raise `ulimit -n`", std::strerror(errno)));
  return {io::Descriptor(ends[0]), io::Descriptor(ends[1])};
}

[[noreturn]] void become(const Process::Command& command, pid_t parent, bool alone) {
  command.without_terminal ? setsid() : setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  for (const std::string& argument : command.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  // A copy lacks our other threads, and libraries would wait for them.
  if (command.main && alone) {
    closefrom(STDERR_FILENO + 1);
    setproctitle("-%s", fmt::format("{}", fmt::join(command.arguments, " ")).c_str());
    _exit(command.main(int(command.arguments.size()), arguments.data()));
  }
  execvp(command.program.c_str(), arguments.data());
  fmt::print(stderr, "labelmesh: cannot start {}: {}; install it\n", command.program, std::strerror(errno));
  _exit(127);
}

}  // namespace

Process::Process(const Command& command, OnLine on_output, OnLine on_error) {
  auto input = make_pipe();
  auto output = make_pipe();
  auto error = make_pipe();
  const pid_t parent = getpid();
  const bool alone = __libc_single_threaded != 0;
  std::fflush(stdout);
  pid_ = fork();
  if (pid_ < 0)
    throw std::runtime_error(
        fmt::format("cannot start a process: {}; raise `ulimit -u`, or free memory", std::strerror(errno)));
  if (pid_ == 0) {
    dup2(input.first.get(), STDIN_FILENO);
    dup2(output.second.get(), STDOUT_FILENO);
    dup2(error.second.get(), STDERR_FILENO);
    become(command, parent, alone);
  }
  input_ = std::move(input.second);
  output_ = {std::move(output.first), std::move(on_output)};
  error_ = {std::move(error.first), std::move(on_error)};
  for (const auto* pipe : {&input_, &output_.pipe, &error_.pipe}) fcntl(pipe->get(), F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  kill();
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
}

void Process::write(std::string_view text) {
  unwritten_ += text;
  const auto written = ::write(input_.get(), unwritten_.data(), unwritten_.size());
  // If the process has gone, its exit status tells.
  if (written >= 0 || errno != EAGAIN) unwritten_.erase(0, written);
}

void Process::kill() const {
  // Its group may not exist yet, and may hold more, such as the proxy of an ssh.
  if (pid_ > 0)
    for (const pid_t target : {-pid_, pid_}) ::kill(target, SIGKILL);
}

void Process::watch(std::vector<pollfd>& watched) const {
  for (const Stream* stream : {&output_, &error_}) watched.push_back({stream->pipe.get(), POLLIN});
  if (!unwritten_.empty()) watched.push_back({input_.get(), POLLOUT});
}

void Process::Stream::read() {
  char block[1 << 14];
  for (ssize_t count = 0; pipe && (count = ::read(pipe.get(), block, sizeof block)) >= 0;) {
    rest.append(block, count);
    if (count == 0) pipe = io::Descriptor();
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string::npos; rest.erase(0, end + 1))
      on_line(rest.substr(0, end > 0 && rest[end - 1] == '\r' ? end - 1 : end));
  }
}

std::optional<int> Process::read() {
  int status = 0;
  const bool ended = pid_ > 0 && waitpid(pid_, &status, WNOHANG) == pid_;
  if (ended) pid_ = 0;
  if (!unwritten_.empty()) write({});
  error_.read();
  output_.read();
  if (!ended) return std::nullopt;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace labelmesh::tools
