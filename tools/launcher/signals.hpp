#pragma once

#include <csignal>

#include <sys/signalfd.h>
#include <unistd.h>

#include "io/files.hpp"

namespace labelmesh::tools {

/// Turns signals into something to poll, for as long as it lives.
class Signals {
 public:
  Signals() {
    // If it is ignored, which a program inherits, the kernel reaps our children and their exit statuses are lost.
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t caught;
    sigemptyset(&caught);
    for (const int each : {SIGCHLD, SIGINT, SIGTERM, SIGPIPE}) sigaddset(&caught, each);
    sigprocmask(SIG_BLOCK, &caught, &before_);
    descriptor_ = io::Descriptor(signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC));
  }
  ~Signals() {
    interrupted();
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  int descriptor() const { return descriptor_.get(); }

  bool interrupted() const {
    bool found = false;
    for (signalfd_siginfo signal{}; read(descriptor_.get(), &signal, sizeof signal) > 0;)
      found |= signal.ssi_signo == SIGINT || signal.ssi_signo == SIGTERM;
    return found;
  }

 private:
  sigset_t before_{};
  io::Descriptor descriptor_;
};

}  // namespace labelmesh::tools
