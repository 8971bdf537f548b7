"""The benchmark behind bench/run. Its sections are listed in main.py."""
