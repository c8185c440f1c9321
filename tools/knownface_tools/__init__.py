"""The command line, and everything else that need not run inside the daemon."""
