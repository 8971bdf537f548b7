"""What the tests share: input writers, a way to run the command, and independent oracles."""
