#!/usr/bin/env python
from reviewflow.cli import main

if __name__ == "__main__":
    main()
