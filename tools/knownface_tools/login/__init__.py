"""The workstation: face login through PAM, and an agent that locks and unlocks the session."""
