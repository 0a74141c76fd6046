"""``python -m submodal`` is the ``submodal`` command."""

from submodal.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
