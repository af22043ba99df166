"""The modules of paper.py."""
