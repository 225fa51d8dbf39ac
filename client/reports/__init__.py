"""What a log tells: the audit in words, the ledger, and the replay for terminal and browser."""
