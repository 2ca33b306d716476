// Finding, opening and pairing files.
TRACEWELD_CODE(kUnreadableFile, "unreadable-file", kError, "The file could not be read.",
               "Check that it still exists and that you may read it.")
TRACEWELD_CODE(kFileChanged, "file-changed", kError, "The file changed after it was first read.",
               "Wait until the job has finished writing it, then load it again.")
