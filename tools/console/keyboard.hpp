#pragma once

#include "tools/console/dashboard.hpp"

/// The terminal, as the prompt and `top` share it.
namespace labelmesh::tools {

/// From now on signals are only noted, so that the console can put the terminal back before it ends.
void note_signals();

/// The signal that asks the console to end, or 0. A terminal that has gone counts as SIGHUP.
int ending_signal();

/// Whether Ctrl-C was pressed since the last call.
bool take_interrupt();

/// Whether the process was suspended since the last call, so that the shell has had the terminal.
bool take_continuation();

/// Waits until a key can be read, and says whether one can.
bool await_key(int milliseconds);

ScreenSize screen_size();

}  // namespace labelmesh::tools
