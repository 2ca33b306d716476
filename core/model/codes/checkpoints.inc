// Logs and checkpoints.
