// Timing analysis, within and across ranks.
TRACEWELD_CODE(kCollectivesDisagree, "collectives-disagree", kWarning,
               "The ranks of a process group recorded different collectives in the same period.",
               "Either the profiler dropped events, or the ranks issue different collectives, which "
               "can hang a job. The table of unmatched collectives says where.")
TRACEWELD_CODE(kCollectivesUnmatched, "collectives-unmatched", kNote,
               "Some collectives were not matched across ranks, so their waiting time is unknown.",
               "This is normal where the traces begin or end at different moments, or do not name "
               "the process groups. The table of unmatched collectives gives each reason.")
