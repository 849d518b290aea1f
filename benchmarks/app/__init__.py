"""Times every feature through every interface: python -m benchmarks.app --help"""
