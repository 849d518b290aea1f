"""Real processes under load, while they are killed: python -m tests.faults --help"""
