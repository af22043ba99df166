#pragma once

#include <functional>
#include <optional>

#include <poll.h>

#include "io/files.hpp"

namespace labelmesh::tools {

/// A child process with pipes. It has a process group of its own, so Ctrl-C reaches only us, and it is killed when
/// this object or this process ends.
class Process {
 public:
  using Environment = std::vector<std::pair<std::string, std::string>>;
  struct Command {
    std::string program;                 ///< a path, or a name to look up
    std::vector<std::string> arguments;  ///< the program's name first
    Environment environment;             ///< beyond ours
    bool without_terminal = false;       ///< so that nothing it starts can ask for a password
    /// If `program` is this one, its main function. A copy of this process may then call that, and be spared the
    /// loading of the libraries. It inherits all that is in our memory.
    int (*main)(int count, char** arguments) = nullptr;
  };
  using OnLine = std::function<void(const std::string& line)>;

  Process(const Command& command, OnLine on_output, OnLine on_error);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Never blocks: what the pipe does not take now goes with a later `read`.
  void write(std::string_view text);
  void kill() const;

  /// Adds what to wait for before the next `read`. The end of the process shows as SIGCHLD.
  void watch(std::vector<pollfd>& watched) const;

  /// Passes on the lines that have come. Once the process has ended, returns its exit status, or 128 + its signal.
  std::optional<int> read();

 private:
  struct Stream {
    io::Descriptor pipe;
    OnLine on_line;
    std::string rest;
    void read();
  };

  pid_t pid_ = 0;
  io::Descriptor input_;
  std::string unwritten_;
  Stream output_;
  Stream error_;
};

}  // namespace labelmesh::tools
