#pragma once

#include <hwy/targets.h>

namespace labelmesh::test {

/// Runs `check` as if on each kind of processor that this one can stand in for, the oldest included.
template <class Check>
void on_each_instruction_set(Check&& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace labelmesh::test
