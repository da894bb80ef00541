"""`python -m runner` is `lossbench run`."""

from runner.cli import main

if __name__ == "__main__":
    main("run")
