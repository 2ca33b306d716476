#pragma once

#include "core/command/platform.h"

namespace traceweld {

// The cores and memory that this process may use: under Slurm or in a container, fewer than the
// computer has.
Machine describeMachine();

}  // namespace traceweld
