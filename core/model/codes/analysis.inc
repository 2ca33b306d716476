// Timing analysis, within and across ranks.
